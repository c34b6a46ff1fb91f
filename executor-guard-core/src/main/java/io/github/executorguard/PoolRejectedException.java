package io.github.executorguard;

import io.github.executorguard.internal.text.Text;
import org.springframework.core.task.TaskRejectedException;

/**
 * A pool refused a task or dropped it. Thrown by the submitting call, or found in the task's
 * future. Refusing must stay cheap under overload, so at most one thrown rejection a second for
 * each pool has a stack trace.
 */
public final class PoolRejectedException extends TaskRejectedException {
  private static final long serialVersionUID = 1L;

  private final String pool;
  private final Reason reason;
  private final int threads;
  private final int maxSize;
  private final int active;
  private final int queued;
  private final int queueCapacity;

  /**
   * Creates the exception of a pool that had this many threads, active workers and queued tasks.
   */
  public PoolRejectedException(
      PoolProfile profile, Reason reason, int threads, int active, int queued) {
    super(profile.name());
    this.pool = profile.name();
    this.reason = reason;
    this.threads = threads;
    this.maxSize = profile.maxSize();
    this.active = active;
    this.queued = queued;
    this.queueCapacity = profile.queueCapacity();
  }

  /** Returns the pool's name. */
  public String pool() {
    return pool;
  }

  /** Returns why the task was lost. */
  public Reason reason() {
    return reason;
  }

  /** Returns the number of workers that the pool had. */
  public int threads() {
    return threads;
  }

  /** Returns the number of workers that were running a task. */
  public int active() {
    return active;
  }

  /** Returns the number of tasks that were queued. */
  public int queued() {
    return queued;
  }

  @Override
  public String getMessage() {
    return "Pool '%s' lost a task (%s): %s. It had %d of %d threads, %d active, and %d of %d queued."
        .formatted(
            pool, Text.of(reason), explanation(), threads, maxSize, active, queued, queueCapacity);
  }

  private String explanation() {
    return switch (reason) {
      case CALLER_LIMIT -> "it holds as many callers as max-held-callers allows";
      case KEY_LIMIT -> "the task's key has used its share of the pool";
      case EVENT_LOOP -> "an event-loop thread must not be held";
      case EVICTED -> "a newer task took its place";
      case DEADLOCK -> "its workers were waiting for tasks that could never start";
      case SHUTDOWN -> "the pool is closing";
      case SHED, EXPIRED, TIMEOUT -> "too little time was left to finish it";
      case FULL, NONE -> getCause() == null ? "there was no room" : "no thread could be started";
    };
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // touches no state
  public Throwable fillInStackTrace() {
    return this;
  }
}
