package io.github.executorguard.internal.limit;

import java.util.concurrent.TimeUnit;

/** Doubles the limit while work waits and no task ends. Not thread-safe. */
public final class AdaptiveLimit {
  /** Short for a task that waits, and long against starting a thread. */
  private static final long STALL = TimeUnit.MILLISECONDS.toNanos(100);

  private int limit;
  private int max;
  private long progressAt;
  private boolean waited;

  public AdaptiveLimit(int running) {
    limit = running;
  }

  public void setRange(int min, int max) {
    this.max = max;
    limit = Math.max(min, Math.min(max, limit));
  }

  public int limit() {
    return limit;
  }

  public void onRunEnd(long startedAt, long now, int successes) {
    progressAt = now;
  }

  public void update(long now, int running, int waiting) {
    if (!waited) {
      progressAt = now;
    } else if (now - nextUpdate() >= 0) {
      progressAt = now;
      limit = Math.min(max, 2 * limit);
    }
    waited = waiting > 0;
  }

  public long nextUpdate() {
    return progressAt + STALL;
  }

  public void raiseAbove(int running) {
    limit = Math.min(max, running + 1);
  }

  public String explain() {
    return "The pool runs up to " + limit + " tasks at once.";
  }
}
