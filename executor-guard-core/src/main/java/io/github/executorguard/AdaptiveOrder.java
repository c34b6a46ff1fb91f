package io.github.executorguard;

import java.util.Arrays;

/**
 * Decides which end of an adaptive queue is served, and what is not worth starting. Plain logic on
 * nanoseconds; every constant is a share of the timeout. Not thread-safe.
 *
 * <p>The queue is FIFO until it has stood for one timeout and holds more than can be answered in
 * time. It is then served newest first until it empties. In either order a task is shed when it has
 * less time left than most recent tasks took. A task that has hardly waited is always started,
 * which is how a recovery is noticed when every task has been timing out.
 */
final class AdaptiveOrder {
  /** What a free worker does next. */
  enum Choice {
    OLDEST,
    NEWEST,
    SHED_OLDEST
  }

  private static final int SAMPLES = 32;

  /** A task that has waited less than the timeout over this is always started. */
  private static final int FRESH = 20;

  private final long[] runs = new long[SAMPLES];
  private final long[] sorted = new long[SAMPLES];
  private long recorded;
  private boolean stale;
  private long typical;
  private long mean;

  private long standingSince;
  private boolean newestFirst;

  /** The queue was empty and a task has joined it. */
  void queueStarted(long now) {
    standingSince = now;
    newestFirst = false;
  }

  /** A worker was held this long. A task that was cut off would have needed longer. */
  void ran(long nanos, boolean cutOff) {
    runs[(int) (recorded++ % SAMPLES)] = cutOff ? 2 * nanos : nanos;
    stale = true;
  }

  /** The queue is full. Returns whether the oldest task should make way for the new one. */
  boolean evictsWhenFull(long now, long timeout) {
    newestFirst |= now - standingSince >= timeout;
    return newestFirst;
  }

  Choice choose(long now, long timeout, long oldestLeft, int waiting, int workers) {
    long fresh = timeout - timeout / FRESH;
    if (oldestLeft >= fresh && !newestFirst) {
      return Choice.OLDEST;
    }
    estimate();
    long needed = Math.min(typical, fresh);
    if (now - standingSince >= timeout) {
      newestFirst |= oldestLeft < needed || (double) waiting * mean / workers > timeout - needed;
    }
    if (oldestLeft < needed) {
      return Choice.SHED_OLDEST;
    }
    return newestFirst ? Choice.NEWEST : Choice.OLDEST;
  }

  private void estimate() {
    if (stale) {
      int count = (int) Math.min(recorded, SAMPLES);
      System.arraycopy(runs, 0, sorted, 0, count);
      Arrays.sort(sorted, 0, count);
      typical = sorted[count * 3 / 8];
      mean = 0;
      for (int i = 0; i < count; i++) {
        mean += sorted[i] / count;
      }
      stale = false;
    }
  }
}
