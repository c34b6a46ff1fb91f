package io.github.executorguard.soak;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.PoolTimeoutException;
import io.github.executorguard.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Some tasks that one sender gives one pool, in every way, and then waits for. */
final class Burst {
  /** A task that mostly does nothing, and sometimes throws, is slow or leaves an interrupt. */
  private final class Job implements Runnable {
    final AtomicBoolean ran = new AtomicBoolean();

    @Override
    public void run() {
      if (ran.getAndSet(true)) {
        target.wronglyRun.increment();
      }
      if (Fault.oneIn(50_000)) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(40));
        Thread.currentThread().interrupt();
      }
      Fault.TASK.maybeThrow();
    }
  }

  /** Somebody else's future. */
  private static final class Foreign extends FutureTask<String> {
    Foreign(Job job) {
      super(job, "done");
    }

    @Override
    protected void done() {
      if (isCancelled()) {
        Fault.FOREIGN_CANCEL.maybeThrow();
      }
    }
  }

  private record Owned(CompletableFuture<?> future, Job job) {}

  private final String key = "burst" + ThreadLocalRandom.current().nextLong();

  /** The number of the key's last task, or the largest int while one runs. */
  private final AtomicInteger lastInTurn = new AtomicInteger();

  private final Target target;
  private final List<Future<?>> futures = new ArrayList<>();
  private final List<Owned> owned = new ArrayList<>();

  Burst(Target target) {
    this.target = target;
  }

  void send(int tasks) {
    target.sent.add(tasks);
    for (int i = 0; i < tasks; i++) {
      try {
        submit(new Job());
      } catch (PoolRejectedException e) {
        target.rejected.increment();
      } catch (Throwable e) {
        Fault.rethrowIfReal(e);
      }
      if (Fault.oneIn(100) && !owned.isEmpty()) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        owned.get(random.nextInt(owned.size())).future().cancel(random.nextBoolean());
      }
      Thread.interrupted(); // left by a task that ran on this thread
    }
  }

  private void submit(Job job) throws Exception {
    int way = ThreadLocalRandom.current().nextInt(10_000);
    if (way == 0) {
      call(job);
    } else if (way < 1_000) {
      own(target.pool.forKey(key).submitCompletable(inTurn(job)), job);
    } else if (way < 2_000) {
      own(target.pool.forKey(key + way).submitCompletable(job), job);
    } else if (way < 3_000) {
      own(target.pool.submitCompletable(job), job);
    } else if (way < 5_000) {
      own(target.pool.submitCompletable("job", Executors.callable(job)), job);
    } else if (way < 6_000) {
      own(target.batcher.add(job), job);
    } else if (way < 6_500) {
      Foreign foreign = new Foreign(job);
      target.pool.execute(foreign);
      futures.add(foreign);
    } else if (way < 7_000 && !target.wraps) {
      futures.add(CompletableFuture.runAsync(() -> runPrintably(job), target.pool));
    } else {
      target.pool.execute(job);
    }
  }

  private Runnable inTurn(Job job) {
    int number = futures.size();
    return () -> {
      if (lastInTurn.getAndSet(Integer.MAX_VALUE) > number && target.pool.profile().ordered()) {
        target.outOfOrder.increment();
      }
      try {
        job.run();
      } finally {
        lastInTurn.set(number);
      }
    };
  }

  /** The JDK never completes a stage of its own whose exception cannot be printed. */
  private static void runPrintably(Job job) {
    try {
      job.run();
    } catch (RuntimeException e) {
      throw new IllegalStateException("injected", e);
    }
  }

  /** A call also throws when its task is lost later, which is no rejection. */
  private void call(Job job) throws Exception {
    try {
      target.pool.call("call", Executors.callable(job));
    } catch (PoolRejectedException e) {
      if (e.reason() != Reason.EVICTED && e.reason() != Reason.SHED) {
        throw e;
      }
    } catch (PoolTimeoutException expected) {
      // Counted as dropped or abandoned.
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the callback is there to make trouble
  private void own(CompletableFuture<?> future, Job job) {
    futures.add(future);
    owned.add(new Owned(future, job));
    if (Fault.oneIn(20)) {
      future.whenComplete((result, failure) -> {
        Fault.maybeStall(200_000, Duration.ofMillis(1500));
        Fault.FUTURE_CALLBACK.maybeThrow();
      });
    }
  }

  /** Waits for the futures, and books what they say. */
  void collect(Duration maxWait) {
    long start = System.nanoTime();
    for (Future<?> future : futures) {
      // Polled, so that waiting adds no callback and builds no exception.
      while (!future.isDone() && System.nanoTime() - start < NANOSECONDS.convert(maxWait)) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(1));
      }
      if (!future.isDone()) {
        target.pending.increment();
      }
    }
    for (Owned each : owned) {
      CompletableFuture<?> future = each.future();
      if (future.isCancelled()) {
        target.cancelled.increment();
      } else if (future.isDone() && !future.isCompletedExceptionally() && !each.job().ran.get()) {
        target.wronglyRun.increment();
      }
    }
  }
}
