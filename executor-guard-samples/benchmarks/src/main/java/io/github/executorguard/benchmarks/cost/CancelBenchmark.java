package io.github.executorguard.benchmarks.cost;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Cancels a random task of a full queue, and submits another into the place that it frees. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up
public class CancelBenchmark {
  @Param public Side side;

  @Param({"100", "10000", "1000000"})
  public int length;

  private final SplittableRandom random = new SplittableRandom(1);
  private ThreadPoolTaskExecutor pool;
  private Gate gate;
  private Future<?>[] queued;

  @Setup
  public void fill() {
    pool = Setting.BASE.open(side, length);
    gate = new Gate(pool, Setting.BASE.threads);
    queued = new Future<?>[length];
    Arrays.setAll(queued, i -> pool.submit(Sender.EMPTY));
  }

  @Benchmark
  public void cancel() {
    int index = random.nextInt(length);
    queued[index].cancel(false);
    if (side == Side.STOCK) { // a stock pool keeps a cancelled task's place
      pool.getThreadPoolExecutor().remove((Runnable) queued[index]);
    }
    queued[index] = pool.submit(Sender.EMPTY);
  }

  @TearDown
  public void close() {
    gate.open();
    pool.shutdown();
  }
}
