package io.github.executorguard.benchmarks.goodput;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.resilience4j.bulkhead.ThreadPoolBulkhead;
import io.github.resilience4j.bulkhead.ThreadPoolBulkheadConfig;
import io.github.resilience4j.timelimiter.TimeLimiter;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** The pools whose goodput is compared. Queues and limits are scaled to the number of threads. */
enum Contender {
  GUARDED("executor-guard, adaptive"),
  GUARDED_FIFO("executor-guard, FIFO"),
  TIMEOUT_ALONE("executor-guard, timeout alone"),
  SHORT("stock, short queue"),
  MEDIUM("stock, medium queue"),
  LONG("stock, long queue"),
  SKIPPING("stock, long, skips expired"),
  CANCELLING("stock, medium, cancels"),
  RESILIENCE4J("Resilience4j"),
  VEGAS("Netflix Vegas"),
  GRADIENT2("Netflix Gradient2");

  static final String SETTINGS =
      """
      Short, medium and long queues hold 1, 10 and 100 tasks for each thread. executor-guard has the
      timeout, and the long queue in either order. "Timeout alone" sets only `core-size` and `timeout`,
      so its queue holds 100; its worst shape leaves out bursts that are larger. The stock pool that cancels
      removes or interrupts a task at its timeout. Resilience4j is its thread-pool bulkhead, with
      the medium queue, under its time limiter. Netflix's limiters stand before a stock pool that
      skips expired tasks, start at twice the threads, and learn from every answer, a late one as a drop.
      """;

  final String title;

  Contender(String title) {
    this.title = title;
  }

  Server open(int threads, Duration timeout) {
    return switch (this) {
      case GUARDED ->
          guarded(
              profile(threads, timeout)
                  .queueCapacity(100 * threads)
                  .queueOrder(QueueOrder.ADAPTIVE));
      case GUARDED_FIFO -> guarded(profile(threads, timeout).queueCapacity(100 * threads));
      case TIMEOUT_ALONE -> guarded(profile(threads, timeout));
      case SHORT -> plain(stock(threads, threads));
      case MEDIUM -> plain(stock(threads, 10 * threads));
      case LONG -> plain(stock(threads, 100 * threads));
      case SKIPPING -> skipping(threads);
      case CANCELLING -> cancelling(threads);
      case RESILIENCE4J -> resilience4j(threads, timeout);
      case VEGAS -> limited(threads, vegas(threads));
      case GRADIENT2 -> limited(threads, gradient2(threads));
    };
  }

  static Limit vegas(int threads) {
    return VegasLimit.newBuilder().initialLimit(2 * threads).maxConcurrency(100 * threads).build();
  }

  static Limit gradient2(int threads) {
    return Gradient2Limit.newBuilder()
        .initialLimit(2 * threads)
        .minLimit(threads)
        .maxConcurrency(20 * threads)
        .build();
  }

  boolean isPeer() {
    return this != GUARDED && this != GUARDED_FIFO && this != TIMEOUT_ALONE;
  }

  /** Returns whether the shape counts towards this pool's worst. */
  boolean isJudgedOn(Shape shape) {
    PoolProfile defaults = profile(shape.threads(), Duration.ofNanos(shape.timeout())).build();
    return this != TIMEOUT_ALONE || shape.scored().burst() <= defaults.queueCapacity();
  }

  private static PoolProfile.Builder profile(int threads, Duration timeout) {
    return PoolProfile.builder("measured").coreSize(threads).timeout(timeout).prestart(true);
  }

  private static Server guarded(PoolProfile.Builder profile) {
    GuardedExecutor pool = new GuardedExecutor(profile.build());
    pool.initialize();
    return plain(pool);
  }

  private static ThreadPoolTaskExecutor stock(int threads, int queue) {
    ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
    pool.setCorePoolSize(threads);
    pool.setMaxPoolSize(threads);
    pool.setQueueCapacity(queue);
    pool.setPrestartAllCoreThreads(true);
    pool.setAwaitTerminationSeconds(10);
    pool.initialize();
    return pool;
  }

  private static Server plain(ThreadPoolTaskExecutor pool) {
    return new Server(
        (task, deadline) -> pool.submitCompletable(task::getAsBoolean), pool::shutdown);
  }

  private static boolean isBefore(long deadline) {
    return deadline - System.nanoTime() > 0;
  }

  static Server skipping(int threads) {
    ThreadPoolTaskExecutor pool = stock(threads, 100 * threads);
    return new Server(
        (task, deadline) -> pool.submitCompletable(() -> isBefore(deadline) && task.getAsBoolean()),
        pool::shutdown);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // cancelling a finished task does nothing
  private static Server cancelling(int threads) {
    ThreadPoolTaskExecutor pool = stock(threads, 10 * threads);
    ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1);
    return new Server(
        (task, deadline) -> {
          CompletableFuture<Boolean> answer = new CompletableFuture<>();
          FutureTask<Boolean> run = new FutureTask<>(() -> answer.complete(task.getAsBoolean()));
          pool.execute(run);
          timer.schedule(
              () -> run.cancel(true) && pool.getThreadPoolExecutor().remove(run),
              deadline - System.nanoTime(),
              NANOSECONDS);
          return answer;
        },
        () -> {
          timer.shutdownNow();
          pool.shutdown();
        });
  }

  private static Server resilience4j(int threads, Duration timeout) {
    ThreadPoolBulkhead bulkhead =
        ThreadPoolBulkhead.of(
            "measured",
            ThreadPoolBulkheadConfig.custom()
                .maxThreadPoolSize(threads)
                .coreThreadPoolSize(threads)
                .queueCapacity(10 * threads)
                .build());
    TimeLimiter limiter = TimeLimiter.of(timeout);
    ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1);
    return new Server(
        (task, deadline) ->
            limiter.executeCompletionStage(timer, () -> bulkhead.submit(task::getAsBoolean)),
        () -> {
          timer.shutdownNow();
          bulkhead.close();
        });
  }

  private static Server limited(int threads, Limit limit) {
    return limited(threads, SimpleLimiter.newBuilder().limit(limit).build());
  }

  /** Puts the limiter, whose context is the task, before a stock pool. */
  static Server limited(int threads, Limiter<Object> limiter) {
    Server pool = skipping(threads);
    return new Server(
        (task, deadline) -> {
          Limiter.Listener permit =
              limiter.acquire(task).orElseThrow(RejectedExecutionException::new);
          return pool.entrance()
              .submit(task, deadline)
              .whenComplete((done, failure) -> {
                if (failure == null && done && isBefore(deadline)) {
                  permit.onSuccess();
                } else {
                  permit.onDropped();
                }
              });
        },
        pool.closer());
  }
}
