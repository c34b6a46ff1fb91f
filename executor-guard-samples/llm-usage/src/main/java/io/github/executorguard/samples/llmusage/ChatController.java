package io.github.executorguard.samples.llmusage;

import io.github.executorguard.samples.llmusage.StandInModel.Completion;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Answers a prompt at once, and leaves storing its usage to the pool. */
@RestController
class ChatController {
  static final int LONGEST_PROMPT = 8_000;

  record Question(@Nullable String prompt) {}

  record Answer(String text, UsageEvent usage) {}

  private final StandInModel model;
  private final UsageRecorder recorder;

  ChatController(StandInModel model, UsageRecorder recorder) {
    this.model = model;
    this.recorder = recorder;
  }

  @PostMapping("/chat")
  Answer chat(@RequestBody Question question) {
    String prompt = question.prompt();
    if (prompt == null || prompt.isBlank() || prompt.length() > LONGEST_PROMPT) {
      throw new ResponseStatusException(
          HttpStatus.BAD_REQUEST, "Send a prompt of 1 to " + LONGEST_PROMPT + " characters.");
    }
    Completion completion = model.complete(prompt);
    UsageEvent usage =
        new UsageEvent(
            UUID.randomUUID(),
            StandInModel.NAME,
            completion.promptTokens(),
            completion.completionTokens(),
            OffsetDateTime.now(ZoneOffset.UTC));
    recorder.record(usage);
    return new Answer(completion.text(), usage);
  }
}
