package io.github.executorguard.internal.stats;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * The runs, on a pool's own threads, of the tasks with one name. A batch is one run. Thread-safe.
 */
public final class TaskUsage {
  /** The runs that have ended, and the thread time of those and of the running ones. */
  public record Total(long calls, long nanos) {}

  private final LongAdder calls = new LongAdder();
  private final LongAdder endedNanos = new LongAdder();
  private final AtomicLong reportedNanos = new AtomicLong();

  public void record(long runNanos) {
    calls.increment();
    endedNanos.add(Math.max(0, runNanos));
  }

  public long endedNanos() {
    return endedNanos.sum();
  }

  public double meanNanos() {
    return (double) endedNanos.sum() / (double) Math.max(1, calls.sum());
  }

  /** The time never falls, although a reader may have missed a task that was just ending. */
  public Total totalOf(long nanos) {
    return new Total(calls.sum(), reportedNanos.accumulateAndGet(nanos, Math::max));
  }
}
