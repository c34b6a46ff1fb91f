package io.github.executorguard.benchmarks.cost;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.ThreadParams;

/** The throughput of short tasks through a pool of 2 to 5 threads and a queue of 10,000. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up
public class CostBenchmark {
  private static final int QUEUE = 10_000;

  @Param public Contender contender;

  @Param("0")
  public int taskMicros;

  private Runnable task;
  private Pool pool;
  private List<Sender> senders;

  @Setup
  public void open(BenchmarkParams run) {
    task = taskMicros == 0 ? Sender.EMPTY : this::compute;
    pool = contender.open(2, 5, QUEUE);
    senders =
        Stream.generate(() -> new Sender(run.getThreads(), QUEUE)).limit(run.getThreads()).toList();
  }

  @Benchmark
  @OperationsPerInvocation(Sender.TASKS)
  public void execute(ThreadParams thread) throws InterruptedException {
    senders.get(thread.getThreadIndex()).send(pool.executor(), task);
  }

  private void compute() {
    long start = System.nanoTime();
    while (System.nanoTime() - start < TimeUnit.MICROSECONDS.toNanos(taskMicros)) {
      // keeps the processor busy
    }
  }

  @TearDown
  public void close() throws Exception {
    pool.closeAfter(senders.stream().mapToLong(Sender::sent).sum());
  }
}
