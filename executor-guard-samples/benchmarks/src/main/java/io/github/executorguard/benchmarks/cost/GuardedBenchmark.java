package io.github.executorguard.benchmarks.cost;

import java.util.concurrent.ExecutionException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** A call of an empty {@code @Guarded} method, beside {@code submit} and {@code get} on stock. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up
public class GuardedBenchmark {
  @Param public Side side;

  private Pool pool;
  private long calls;

  @Setup
  public void open() {
    Setting base = Setting.BASE;
    if (side == Side.OURS) {
      pool = Way.GUARDED.open(side, base, base.queue);
    } else {
      ThreadPoolTaskExecutor stock = base.open(side, base.queue);
      pool =
          new Pool(
              task -> submitAndGet(stock, task),
              () -> Contender.completedBy(stock),
              stock::shutdown);
    }
  }

  private static void submitAndGet(ThreadPoolTaskExecutor stock, Runnable task) {
    try {
      stock.submit(task).get();
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  @Benchmark
  public void call() {
    pool.executor().execute(() -> {});
    calls++;
  }

  @TearDown
  public void close() throws Exception {
    pool.closeAfter(calls);
  }
}
