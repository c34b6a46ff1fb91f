package io.github.executorguard.internal.stats;

import java.util.concurrent.atomic.LongAdder;

/**
 * The runs, on a pool's own threads, of the tasks with one name. A batch is one run. Thread-safe.
 */
public final class TaskUsage {
  private final LongAdder calls = new LongAdder();
  private final LongAdder nanos = new LongAdder();

  public void record(long runNanos) {
    calls.increment();
    nanos.add(Math.max(0, runNanos));
  }

  public long calls() {
    return calls.sum();
  }

  public long nanos() {
    return nanos.sum();
  }
}
