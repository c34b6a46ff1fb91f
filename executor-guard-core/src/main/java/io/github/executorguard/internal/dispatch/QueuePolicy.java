package io.github.executorguard.internal.dispatch;

/**
 * Decides whether a queue is overloaded, and which end of an adaptive queue is served. Plain logic
 * on nanoseconds. Not thread-safe.
 *
 * <p>A queue is overloaded once a task runs out of time, and the queue has not been empty since
 * that task arrived. So a pool that answers every task in time is never overloaded.
 *
 * <p>An adaptive queue does not wait for that. It turns to newest first when it has not been empty
 * for one timeout, and is full or holds more than can be answered in time.
 *
 * <p>Both last until the queue is empty.
 */
final class QueuePolicy {
  private long nonEmptySince;
  private boolean overloaded;
  private boolean newestFirst;

  /** The queue was empty and a task has joined it. */
  void onQueueStart(long now) {
    nonEmptySince = now;
    overloaded = false;
    newestFirst = false;
  }

  /** A task that arrived at this time has run out of time, in the queue or after it. */
  void onTimeout(long submittedAt) {
    overloaded |= submittedAt - nonEmptySince >= 0;
  }

  boolean isOverloaded() {
    return overloaded;
  }

  /** Returns whether an adaptive queue serves the newest task first, and evicts the oldest. */
  boolean isNewestFirst(long now, long timeout, boolean holdsTooMuch) {
    newestFirst |= holdsTooMuch && now - nonEmptySince >= timeout;
    return newestFirst;
  }
}
