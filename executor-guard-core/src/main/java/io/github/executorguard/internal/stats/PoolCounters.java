package io.github.executorguard.internal.stats;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;

/**
 * A pool's counters and gauges. They are written only under the pool's lock, so an increment needs
 * no compare-and-set. Any thread may read them without the lock. The dispatcher's two buffers keep
 * their own counts, which are added when a figure is read: each push is a submitted task, and each
 * claim a completed one.
 */
@SuppressWarnings("EnumOrdinal") // the ordinals index an array and are never stored
public final class PoolCounters {
  private static final int THREADS = CounterSnapshot.SIZE;
  private static final int ACTIVE = THREADS + 1;
  private static final int QUEUED = ACTIVE + 1;

  private final AtomicLongArray values = new AtomicLongArray(QUEUED + 1);
  private final LongSupplier pushed;
  private final LongSupplier claimed;

  public PoolCounters(LongSupplier pushed, LongSupplier claimed) {
    this.pushed = pushed;
    this.claimed = claimed;
  }

  public void countSubmitted() {
    increment(CounterSnapshot.SUBMITTED);
  }

  public void countSaturated() {
    increment(CounterSnapshot.SATURATED);
  }

  public void count(OutcomeReason outcome) {
    increment(outcome.ordinal());
  }

  public void setGauges(int threads, int active, long queuedBeforeBuffers) {
    values.setRelease(THREADS, threads);
    values.setRelease(ACTIVE, active);
    values.setRelease(QUEUED, queuedBeforeBuffers);
  }

  private void increment(int index) {
    values.setRelease(index, values.getPlain(index) + 1);
  }

  public long submitted() {
    return values.get(CounterSnapshot.SUBMITTED) + pushed.getAsLong();
  }

  public long saturated() {
    return values.get(CounterSnapshot.SATURATED);
  }

  public long of(OutcomeReason outcome) {
    return values.get(outcome.ordinal())
        + (outcome == OutcomeReason.COMPLETED ? claimed.getAsLong() : 0);
  }

  public long neverStarted() {
    long sum = 0;
    for (OutcomeReason outcome : OutcomeReason.ALL) {
      sum += outcome.neverStarted() ? of(outcome) : 0;
    }
    return sum;
  }

  public int threads() {
    return (int) values.get(THREADS);
  }

  public int active() {
    return (int) values.get(ACTIVE);
  }

  public int queued() {
    // In this order a slow reader can only miss newer tasks; it never sees more than there are.
    return (int) Math.max(0, pushed.getAsLong() + values.get(QUEUED) - claimed.getAsLong());
  }

  /** Copies the counts. Outcomes are read first, so they never add up to more than submitted. */
  public CounterSnapshot snapshot() {
    long[] copy = new long[CounterSnapshot.SIZE];
    Arrays.setAll(copy, values::get);
    copy[OutcomeReason.COMPLETED.ordinal()] += claimed.getAsLong();
    copy[CounterSnapshot.SUBMITTED] = submitted();
    return new CounterSnapshot(copy);
  }
}
