package io.github.executorguard.internal.dispatch;

import java.util.Arrays;

/**
 * Decides which end of an adaptive queue is served, and what is not worth starting. Plain logic on
 * nanoseconds; every constant is a share of the timeout. Not thread-safe.
 *
 * <p>The queue is FIFO until it has not been empty for one timeout, and holds more than can be
 * answered in time. It is then served newest first until it empties. In either order a task is shed
 * if it is unlikely to finish: most recent tasks took longer than the time that it has left. A task
 * that has hardly waited always starts, so the pool notices a recovery even if every task timed
 * out.
 */
final class AdaptiveOrder {
  /** What a free worker does next. */
  enum Choice {
    OLDEST,
    NEWEST,
    SHED_OLDEST
  }

  /** Enough for a stable quantile, and few enough to follow a change quickly. */
  private static final int SAMPLES = 32;

  /** A task that has waited under 5% of its timeout always starts: a new one would do no better. */
  private static final int FRESH_DIVISOR = 20;

  private final long[] runs = new long[SAMPLES];
  private final long[] sorted = new long[SAMPLES];
  private long recorded;
  private boolean stale;
  private long typical;
  private long mean;

  private long nonEmptySince;
  private boolean newestFirst;

  /** The queue was empty and a task has joined it. */
  void queueStarted(long now) {
    nonEmptySince = now;
    newestFirst = false;
  }

  /** Records a run. A task that was cut off would have needed longer. */
  void recordRun(long nanos, boolean cutOff) {
    runs[(int) (recorded++ % SAMPLES)] = cutOff ? 2 * nanos : nanos;
    stale = true;
  }

  /** The queue is full. Returns whether the oldest task should be evicted for the new one. */
  boolean evictsWhenFull(long now, long timeout) {
    newestFirst |= now - nonEmptySince >= timeout;
    return newestFirst;
  }

  Choice choose(long now, long timeout, long oldestLeft, int waiting, int workers) {
    long fresh = timeout - timeout / FRESH_DIVISOR;
    if (oldestLeft >= fresh && !newestFirst) {
      return Choice.OLDEST;
    }
    estimate();
    long needed = Math.min(typical, fresh);
    if (now - nonEmptySince >= timeout) {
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
      // A little below the median: shedding a task that could finish costs more than trying one.
      typical = sorted[count * 3 / 8];
      mean = 0;
      for (int i = 0; i < count; i++) {
        mean += sorted[i] / count;
      }
      stale = false;
    }
  }
}
