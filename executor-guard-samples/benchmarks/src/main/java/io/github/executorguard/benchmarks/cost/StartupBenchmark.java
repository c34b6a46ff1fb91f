package io.github.executorguard.benchmarks.cost;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts a Boot application, once in a fresh JVM. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up
public class StartupBenchmark {
  @Param public Side side;

  @Param({"0", "1", "100"})
  public int pools;

  private ConfigurableApplicationContext context;

  @Benchmark
  public void start() {
    context = Application.start(side, pools, Setting.BASE, Setting.BASE.queue);
  }

  @TearDown
  public void close() {
    context.close();
  }
}
