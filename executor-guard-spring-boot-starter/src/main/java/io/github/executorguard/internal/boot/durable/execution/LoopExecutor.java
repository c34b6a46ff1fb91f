package io.github.executorguard.internal.boot.durable.execution;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The threads of db-scheduler's poll loop and periodic jobs. Each job keeps one thread, which waits
 * without allocating and carries on after any error. db-scheduler catches errors too, but logs
 * them, and that fails in turn when the heap is full.
 */
final class LoopExecutor extends ScheduledThreadPoolExecutor {
  /** Keeps a job that fails at once from spinning. */
  private static final long PAUSE_AFTER_ERROR_MILLIS = 100;

  private final Object shutdownSignal = new Object();

  LoopExecutor(int jobs, ThreadFactory threads) {
    super(jobs, threads);
  }

  @Override
  public Future<?> submit(Runnable loop) {
    return repeat(() -> {
      loop.run();
      return Long.MAX_VALUE;
    });
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable job, long initialDelay, long delay, TimeUnit unit) {
    return repeat(() -> {
      job.run();
      return unit.toMillis(delay);
    });
  }

  /** Runs a job now, and again after the milliseconds that it returns. */
  @CanIgnoreReturnValue
  ScheduledFuture<?> repeat(LongSupplier job) {
    Runnable loop =
        () -> {
          while (!isShutdown()) {
            try {
              pause(job.getAsLong());
            } catch (Throwable e) {
              pause(PAUSE_AFTER_ERROR_MILLIS);
            }
          }
        };
    return schedule(loop, 0, NANOSECONDS);
  }

  @SuppressWarnings("WaitNotInLoop") // an early wake-up only runs the job early
  private void pause(long millis) {
    synchronized (shutdownSignal) {
      try {
        if (!isShutdown()) {
          shutdownSignal.wait(Math.max(1, millis));
        }
      } catch (InterruptedException stopping) {
        // Only shutdownNow interrupts, and the loop checks for that.
      }
    }
  }

  @Override
  public void shutdown() {
    super.shutdown();
    synchronized (shutdownSignal) {
      shutdownSignal.notifyAll();
    }
  }
}
