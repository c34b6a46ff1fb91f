package io.github.executorguard.samples.llmusage;

import io.github.executorguard.samples.llmusage.Billing.Charge;
import io.github.executorguard.samples.llmusage.StandInModel.Completion;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Answers a prompt at once, and leaves storing its usage and its charge to the pools. */
@Service
class Chat {
  record Answer(String text, UsageEvent usage) {}

  private final StandInModel model;
  private final UsageRecorder recorder;
  private final UsageBatcher batcher;
  private final Billing billing;

  Chat(StandInModel model, UsageRecorder recorder, UsageBatcher batcher, Billing billing) {
    this.model = model;
    this.recorder = recorder;
    this.batcher = batcher;
    this.billing = billing;
  }

  /** Charges the account, if there is one. A charge that cannot be stored fails the chat. */
  Answer answer(String prompt, @Nullable String account) {
    Completion completion = model.complete(prompt);
    UsageEvent usage =
        new UsageEvent(
            UUID.randomUUID(),
            StandInModel.NAME,
            completion.promptTokens(),
            completion.completionTokens(),
            OffsetDateTime.now(ZoneOffset.UTC));
    if (account != null) {
      billing.charge(
          new Charge(usage.requestId(), account, usage.promptTokens() + usage.completionTokens()));
    }
    if (batcher.isOn()) {
      batcher.record(usage);
    } else {
      recorder.record(usage);
    }
    return new Answer(completion.text(), usage);
  }
}
