package io.github.executorguard;

import io.github.executorguard.internal.text.Text;
import java.time.Duration;

/**
 * A task's timeout, which runs from its submission, passed. It has no stack trace, since the thread
 * that notices a timeout has nothing to do with the task.
 */
public final class PoolTimeoutException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String pool;
  private final long timeoutNanos;
  private final long queuedNanos;
  private final long runNanos;

  /** Creates the exception of a task that waited and ran for these times. */
  public PoolTimeoutException(String pool, long timeoutNanos, long queuedNanos, long runNanos) {
    super(null, null, true, false);
    this.pool = pool;
    this.timeoutNanos = timeoutNanos;
    this.queuedNanos = queuedNanos;
    this.runNanos = runNanos;
  }

  /** Returns the pool's name. */
  public String pool() {
    return pool;
  }

  /** Returns how long the task waited for a thread. */
  public Duration timeQueued() {
    return Duration.ofNanos(queuedNanos);
  }

  /** Returns how long the task had run; zero if it never started. */
  public Duration timeRun() {
    return Duration.ofNanos(runNanos);
  }

  @Override
  public String getMessage() {
    return "Pool '%s' gave up on a task at its timeout of %s: queued for %d ms, ran for %d ms."
        .formatted(
            pool,
            Text.of(Duration.ofNanos(timeoutNanos)),
            timeQueued().toMillis(),
            timeRun().toMillis());
  }
}
