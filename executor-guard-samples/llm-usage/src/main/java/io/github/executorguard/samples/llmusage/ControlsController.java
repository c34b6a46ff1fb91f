package io.github.executorguard.samples.llmusage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** What the page's controls call. */
@RestController
class ControlsController {
  private static final long MOST_LAG = MILLISECONDS.toNanos(50);

  /** In a request, what is left out stays as it is. */
  record Controls(@Nullable Boolean batching, @Nullable Integer databaseDelayMillis) {}

  record Traffic(@Nullable Integer chats, @Nullable Integer seconds, @Nullable Boolean billed) {}

  private final Chat chat;
  private final UsageBatcher batcher;
  private final DatabaseDelay delay;

  ControlsController(Chat chat, UsageBatcher batcher, DatabaseDelay delay) {
    this.chat = chat;
    this.batcher = batcher;
    this.delay = delay;
  }

  @GetMapping("/controls")
  Controls controls() {
    return new Controls(batcher.isOn(), Math.toIntExact(delay.get().toMillis()));
  }

  @PostMapping("/controls")
  Controls change(@RequestBody Controls change) {
    if (change.databaseDelayMillis() != null) {
      delay.set(
          Duration.ofMillis(within("databaseDelayMillis", change.databaseDelayMillis(), 60_000)));
    }
    if (change.batching() != null) {
      batcher.setOn(change.batching());
    }
    return controls();
  }

  /** Makes chats at an even pace, and answers when the last is made. */
  @PostMapping("/traffic")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void traffic(@RequestBody Traffic traffic) throws InterruptedException {
    int chats = within("chats", traffic.chats(), 5_000);
    long gap =
        Duration.ofSeconds(within("seconds", traffic.seconds(), 10)).toNanos() / Math.max(1, chats);
    String account = Boolean.TRUE.equals(traffic.billed()) ? "demo" : null;
    long due = System.nanoTime();
    for (int i = 0; i < chats; i++) {
      chat.answer("What is a thread pool for?", account);
      // Making up for a long pause of the JVM would be a burst that nobody asked for.
      long now = System.nanoTime();
      long early = Math.max(due + gap - now, -MOST_LAG);
      due = now + early;
      NANOSECONDS.sleep(early);
    }
  }

  private static int within(String field, @Nullable Integer value, int most) {
    if (value == null || value < 0 || value > most) {
      throw new BadRequest("Send %s from 0 to %d.".formatted(field, most));
    }
    return value;
  }
}
