package io.github.executorguard.benchmarks.cost;

import java.util.concurrent.Semaphore;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One sender and one way into a pool. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up
public class WaysBenchmark {
  @Param public Side side;

  @Param public Way way;
  @Param public Setting setting;

  private final Semaphore answer = new Semaphore(0);
  private final Runnable answering = answer::release;
  private Pool pool;
  private Sender sender;
  private long roundTrips;

  @Setup
  public void open() {
    pool = way.open(side, setting, setting.queue);
    sender = new Sender(1, setting.queue);
  }

  @Setup(Level.Iteration)
  public void prepareSender() {
    setting.prepareSender();
  }

  @Benchmark
  @OperationsPerInvocation(Sender.TASKS)
  public void send() throws InterruptedException {
    sender.send(pool.executor());
  }

  @Benchmark
  public void roundTrip() throws InterruptedException {
    pool.executor().execute(answering);
    answer.acquire();
    roundTrips++;
  }

  @TearDown
  public void close() throws Exception {
    pool.closeAfter(sender.sent() + roundTrips);
  }
}
