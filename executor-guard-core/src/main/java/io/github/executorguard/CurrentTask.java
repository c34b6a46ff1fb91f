package io.github.executorguard;

import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.Worker;
import java.time.Duration;
import java.util.Optional;

/** What a running task may ask about itself. */
public final class CurrentTask {
  private CurrentTask() {}

  /**
   * Returns the time until this thread's task times out, for setting a client's own timeout. It is
   * never under a millisecond, since many clients read zero as no limit. It is empty outside a
   * pool's task, and in a task without a timeout.
   */
  public static Optional<Duration> timeLeft() {
    Worker worker = Worker.current();
    Task task = worker == null ? null : worker.task();
    if (worker == null || task == null || !task.hasDeadline()) {
      return Optional.empty();
    }
    return Optional.of(Duration.ofNanos(Math.max(1_000_000, worker.timeLeft())));
  }
}
