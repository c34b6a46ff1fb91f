package io.github.executorguard;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.Model.Sort;
import io.github.executorguard.Model.View;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/**
 * A real pool on real threads and a manual clock, to be compared with the {@link Model}. Each task
 * has a caller thread of its own. A comparison waits until every thread is parked, so that the next
 * step meets the same pool however the threads were scheduled.
 */
final class PoolUnderTest implements AutoCloseable {
  /** A way of submitting. The submission returns the task's future, if there is one. */
  record Entrance(String name, Sort sort, Submission submission) {
    @Override
    public String toString() {
      return name;
    }
  }

  interface Submission {
    Future<?> submit(GuardedExecutor pool, Runnable task) throws Exception;
  }

  public interface Service {
    @Async
    CompletableFuture<String> run(Runnable task);
  }

  private static final class PlannedFailure extends RuntimeException {
    PlannedFailure() {
      super("as planned", null, false, false);
    }
  }

  /** One submission, and the task itself. */
  static final class Job implements Runnable {
    Thread caller;
    volatile Future<?> future;
    private final CountDownLatch gate = new CountDownLatch(1);
    private volatile boolean started;
    private volatile boolean interrupted;
    private volatile boolean fails;
    private volatile String seen = "held";

    @Override
    public void run() {
      started = true;
      while (gate.getCount() > 0) {
        try {
          gate.await();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      if (fails) {
        throw new PlannedFailure();
      }
    }

    void finish(boolean failing) {
      fails = failing;
      gate.countDown();
    }

    private void submit(Entrance way, GuardedExecutor pool) {
      try {
        future = way.submission().submit(pool, this);
        seen = "returned";
      } catch (Exception e) {
        seen = describe(e);
      }
    }

    private String line() {
      return Model.line(started, interrupted, future == null ? seen : describe(future));
    }
  }

  final ManualClock clock = new ManualClock();
  final GuardedExecutor pool;
  final List<Job> jobs = new ArrayList<>();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final AtomicLong lossesTold = new AtomicLong();

  PoolUnderTest(PoolProfile settings) {
    pool = new GuardedExecutor(settings, clock);
    pool.setThreadFactory(this::newThread);
    pool.addLossListener(lost -> lossesTold.incrementAndGet());
  }

  static List<Entrance> entrances() {
    List<Entrance> all = new ArrayList<>();
    for (SubmitMethod way : SubmitMethod.values()) {
      Sort sort =
          switch (way) {
            case EXECUTE -> Sort.NO_FUTURE;
            case LISTENABLE -> Sort.FOREIGN_FUTURE;
            case BATCHER -> Sort.BATCH_ITEM;
            default -> Sort.OWN_FUTURE;
          };
      all.add(new Entrance(way.name(), sort, way::submit));
    }
    all.add(new Entrance("@Async", Sort.OWN_FUTURE, (pool, task) -> asyncOn(pool).run(task)));
    all.add(
        new Entrance(
            "named",
            Sort.OWN_FUTURE,
            (pool, task) -> pool.submitCompletable("name", Executors.callable(task))));
    all.add(
        new Entrance(
            "call",
            Sort.AWAITED,
            (pool, task) ->
                CompletableFuture.completedFuture(pool.call("name", Executors.callable(task)))));
    all.add(
        new Entrance(
            "runAsync",
            Sort.FOREIGN_STAGE,
            (pool, task) -> CompletableFuture.runAsync(task, pool)));
    return all;
  }

  private static Service asyncOn(GuardedExecutor pool) {
    Service target =
        task -> {
          task.run();
          return CompletableFuture.completedFuture("done");
        };
    ProxyFactory proxy = new ProxyFactory(target);
    proxy.addAdvisor(new AsyncAnnotationAdvisor(pool, null));
    return (Service) new AsyncTracker().postProcessAfterInitialization(proxy.getProxy(), "service");
  }

  void submit(Entrance way) {
    Job job = new Job();
    jobs.add(job);
    job.caller = newThread(() -> job.submit(way, pool));
    job.caller.start();
  }

  void pass(Duration time) {
    clock.advance(time);
    pool.engine.dispatcher().expire();
  }

  /** Waits until the pool is at rest and looks as expected. */
  void expect(View expected, Object after) {
    long start = System.nanoTime();
    while (!(view().equals(expected) && threads.stream().allMatch(PoolUnderTest::isAtRest))
        && System.nanoTime() - start < PoolFixture.MAX_WAIT.toNanos()) {
      LockSupport.parkNanos(20_000);
      // The alarm waits on the real clock, and a blocked task may be overdue when it gets room.
      if (pool.profile().rejection() == Rejection.BLOCK
          && threads.stream().allMatch(PoolUnderTest::isAtRest)) {
        pool.engine.dispatcher().expire();
      }
    }
    assertThat(view()).as("after %s", after).isEqualTo(expected);
  }

  private static boolean isAtRest(Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    return !thread.isAlive()
        || (blocker != null && blocker.getClass().getNestHost() != ReentrantLock.class);
  }

  private View view() {
    PoolSnapshot now = pool.snapshot();
    Map<String, Long> outcomes = new TreeMap<>();
    for (OutcomeReason outcome : OutcomeReason.values()) {
      long count = now.count(outcome.outcome(), outcome.reason());
      if (count > 0) {
        outcomes.put(outcome.outcome() + " " + outcome.reason(), count);
      }
    }
    return new View(
        jobs.stream().map(Job::line).toList(),
        outcomes,
        now.submitted(),
        lossesTold.get(),
        now.threads(),
        now.active(),
        now.queued(),
        now.heldCallers());
  }

  private static String describe(Future<?> future) {
    if (!future.isDone()) {
      return "pending";
    }
    try {
      future.get();
      return "completed";
    } catch (ExecutionException e) {
      return describe(e.getCause());
    } catch (CancellationException | InterruptedException e) {
      return describe(e);
    }
  }

  private static String describe(Throwable thrown) {
    return switch (thrown) {
      case PoolRejectedException rejection -> "lost " + rejection.reason();
      // Spring's submitListenable wraps the pool's own
      case TaskRejectedException _ -> describe(thrown.getCause());
      case PoolTimeoutException _ -> "timed out";
      case CancellationException _, InterruptedException _ -> "cancelled";
      case PlannedFailure _ -> "failed";
      default -> thrown.toString();
    };
  }

  private Thread newThread(Runnable body) {
    Thread thread = new Thread(body);
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }

  @Override
  public void close() {
    jobs.forEach(job -> job.finish(false));
    pool.initiateShutdown();
  }
}
