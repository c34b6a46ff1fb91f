package io.github.executorguard.benchmarks.cost;

import java.util.concurrent.RejectedExecutionException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A submission to a full pool, thrown back and caught. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up
public class RejectionBenchmark {
  private static final int THREADS = 5;
  private static final int QUEUE = 100;

  @Param({"GUARDED", "BARE_STOCK"})
  public Contender contender;

  private Pool pool;
  private Gate gate;

  @Setup
  public void fill() {
    pool = contender.open(THREADS, THREADS, QUEUE);
    gate = new Gate(pool.executor(), THREADS);
    for (int i = 0; i < QUEUE; i++) {
      pool.executor().execute(Sender.EMPTY);
    }
  }

  @Benchmark
  public RejectedExecutionException reject() {
    try {
      pool.executor().execute(Sender.EMPTY);
    } catch (RejectedExecutionException expected) {
      return expected;
    }
    throw new IllegalStateException("A full pool accepted a task");
  }

  @TearDown
  public void close() throws Exception {
    gate.open();
    pool.closeAfter(THREADS + QUEUE);
  }
}
