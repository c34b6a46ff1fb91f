package io.github.executorguard.benchmarks.sizing;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.FixedLimit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limiter.BlockingLimiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolRejectedException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

/** A way to choose how many tasks run at once. */
enum Sizer {
  GUARDED("executor-guard"),
  VEGAS("Netflix Vegas"),
  GRADIENT2("Netflix Gradient2"),
  FIXED("fixed at max-size");

  /** Netflix's own starting limit. */
  private static final int INITIAL_LIMIT = 20;

  final String title;

  Sizer(String title) {
    this.title = title;
  }

  /** Works off an endless backlog from a cold start, and returns the tasks done a second. */
  double run(int maxSize, Callable<?> task, long length) {
    long end = System.nanoTime() + length;
    LongAdder done = new LongAdder();
    Callable<?> counted =
        () -> {
          task.call();
          done.add(isBefore(end) ? 1 : 0);
          return true;
        };
    int initial = Math.min(INITIAL_LIMIT, maxSize);
    switch (this) {
      case GUARDED -> runGuarded(maxSize, counted, end);
      case VEGAS ->
          runLimited(
              VegasLimit.newBuilder().initialLimit(initial).maxConcurrency(maxSize).build(),
              counted,
              end);
      case GRADIENT2 ->
          runLimited(
              Gradient2Limit.newBuilder()
                  .initialLimit(initial)
                  .minLimit(1)
                  .maxConcurrency(maxSize)
                  .build(),
              counted,
              end);
      case FIXED -> runLimited(FixedLimit.of(maxSize), counted, end);
    }
    return done.doubleValue() * 1e9 / (double) length;
  }

  private static boolean isBefore(long end) {
    return end - System.nanoTime() > 0;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task counts itself
  private static void runGuarded(int maxSize, Callable<?> task, long end) {
    GuardedExecutor pool =
        new GuardedExecutor(
            PoolProfile.builder("measured")
                .coreSize(1)
                .maxSize(maxSize)
                .growth(PoolProfile.Growth.ADAPTIVE)
                .rejection(PoolProfile.Rejection.BLOCK)
                .blockTimeout(Duration.ofSeconds(1))
                .build());
    pool.initialize();
    while (isBefore(end)) {
      try {
        pool.submit(task);
      } catch (PoolRejectedException stillFull) {
        // The loop tries again.
      }
    }
    pool.getThreadPoolExecutor().shutdownNow();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task counts itself
  private static void runLimited(Limit limit, Callable<?> task, long end) {
    Limiter<Object> limiter =
        BlockingLimiter.wrap(
            SimpleLimiter.newBuilder().limit(limit).build(), Duration.ofSeconds(1));
    ExecutorService threads = Executors.newCachedThreadPool();
    while (isBefore(end)) {
      limiter
          .acquire(task)
          .ifPresent(permit ->
              threads.submit(() -> {
                try {
                  return task.call();
                } finally {
                  permit.onSuccess();
                }
              }));
    }
    threads.shutdownNow();
  }
}
