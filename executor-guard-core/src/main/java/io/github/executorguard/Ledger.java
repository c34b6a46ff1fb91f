package io.github.executorguard;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;

/**
 * A pool's counters and gauges. Written only under the pool's lock, so a plain read and a release
 * store make an exact increment; read from anywhere without it. Tasks pushed to the {@link Inbox}
 * are counted there, and added when a figure is read.
 */
@SuppressWarnings("EnumOrdinal") // the ordinals index an array and are never stored
final class Ledger {
  private static final int THREADS = Counts.SIZE;
  private static final int ACTIVE = THREADS + 1;
  private static final int QUEUED = ACTIVE + 1;

  private final AtomicLongArray values = new AtomicLongArray(QUEUED + 1);
  private final LongSupplier pushed;

  Ledger(LongSupplier pushed) {
    this.pushed = pushed;
  }

  void countSubmitted() {
    increment(Counts.SUBMITTED);
  }

  void countSaturated() {
    increment(Counts.SATURATED);
  }

  void count(Fate fate) {
    increment(fate.ordinal());
  }

  void setGauges(int threads, int active, long queuedLessPushed) {
    values.setRelease(THREADS, threads);
    values.setRelease(ACTIVE, active);
    values.setRelease(QUEUED, queuedLessPushed);
  }

  private void increment(int index) {
    values.setRelease(index, values.getPlain(index) + 1);
  }

  long submitted() {
    return values.get(Counts.SUBMITTED) + pushed.getAsLong();
  }

  long saturated() {
    return values.get(Counts.SATURATED);
  }

  long of(Fate fate) {
    return values.get(fate.ordinal());
  }

  long neverStarted() {
    long sum = 0;
    for (Fate fate : Counts.FATES) {
      sum += fate.neverStarted() ? of(fate) : 0;
    }
    return sum;
  }

  int threads() {
    return (int) values.get(THREADS);
  }

  int active() {
    return (int) values.get(ACTIVE);
  }

  int queued() {
    // In this order a slow reader can only miss newer tasks; it never sees more than there are.
    return (int) Math.max(0, pushed.getAsLong() + values.get(QUEUED));
  }

  /** Copies the counts. Outcomes are read first, so they never add up to more than submitted. */
  Counts counts() {
    long[] copy = new long[Counts.SIZE];
    Arrays.setAll(copy, values::get);
    copy[Counts.SUBMITTED] = submitted();
    return new Counts(copy);
  }
}
