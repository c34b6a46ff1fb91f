package io.github.executorguard.samples.llmusage;

import io.github.executorguard.samples.llmusage.Chat.Answer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Takes a prompt, and the account to charge for it if there is one. */
@RestController
class ChatController {
  static final int LONGEST_PROMPT = 8_000;

  private static final Pattern ACCOUNT = Pattern.compile("[\\w-]{1,64}");

  record Question(@Nullable String prompt, @Nullable String account) {}

  private final Chat chat;

  ChatController(Chat chat) {
    this.chat = chat;
  }

  @PostMapping("/chat")
  Answer chat(@RequestBody Question question) {
    String prompt = question.prompt();
    if (prompt == null || prompt.isBlank() || prompt.length() > LONGEST_PROMPT) {
      throw new BadRequest("Send a prompt of 1 to " + LONGEST_PROMPT + " characters.");
    }
    String account = question.account();
    if (account != null && !ACCOUNT.matcher(account).matches()) {
      throw new BadRequest("An account is 1 to 64 of a-z, A-Z, 0-9, dash and underscore.");
    }
    return chat.answer(prompt, account);
  }
}
