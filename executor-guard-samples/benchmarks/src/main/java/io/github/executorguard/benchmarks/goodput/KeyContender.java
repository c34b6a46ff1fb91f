package io.github.executorguard.benchmarks.goodput;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.FixedLimit;
import com.netflix.concurrency.limits.limiter.AbstractPartitionedLimiter;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.dromara.dynamictp.core.executor.OrderedDtpExecutor;
import org.dromara.dynamictp.core.support.ThreadPoolBuilder;

/** The pools whose handling of keys is compared. Each has the shape's threads, and no more. */
enum KeyContender {
  FAIR("executor-guard"),
  FAIR_FIFO("executor-guard, fifo"),
  STOCK("stock"),
  BULKHEAD_SHARE("Resilience4j, equal share"),
  BULKHEAD_HALF("Resilience4j, half"),
  BULKHEAD_ALL("Resilience4j, all"),
  VEGAS("Netflix Vegas"),
  GRADIENT2("Netflix Gradient2"),
  FIXED("Netflix fixed"),
  ORDERED("executor-guard"),
  DYNAMIC_TP("DynamicTp");

  static final Set<KeyContender> IN_FLOODS = EnumSet.range(FAIR, FIXED);
  static final Set<KeyContender> PEERS_IN_FLOODS = EnumSet.range(STOCK, FIXED);
  static final Set<KeyContender> IN_ORDER = EnumSet.range(ORDERED, DYNAMIC_TP);

  static final String SETTINGS =
      """
      executor-guard is `fair`, with 100 queue places for each thread, the timeout and
      `queue-order: adaptive`; one more lane shows it with `fifo`. Stock has one place for each
      thread. The others stand before a stock pool that skips expired tasks. Resilience4j has a
      semaphore bulkhead for each key, since its thread-pool bulkhead would need a thread for each;
      a key gets its equal share of the threads (at least one), half of them, or all of them.
      Netflix's partitioned limiter knows every key in advance and gives each an equal part of its
      limit, which is learnt, or fixed at twice the threads.
      """;

  /** More than an ordered shape ever submits, so that neither pool refuses a task. */
  private static final int ORDERED_QUEUE = 1_000_000;

  /** What these servers must be given. */
  record KeyedTask(String key, BooleanSupplier work) implements BooleanSupplier {
    @Override
    public boolean getAsBoolean() {
      return work.getAsBoolean();
    }
  }

  final String title;

  KeyContender(String title) {
    this.title = title;
  }

  Server open(KeyShape shape) {
    int threads = shape.threads();
    Duration timeout = Duration.ofMillis(shape.timeoutMillis());
    PoolProfile.Builder pool = PoolProfile.builder("measured").coreSize(threads).prestart(true);
    return switch (this) {
      case FAIR, FAIR_FIFO ->
          guarded(
              pool.fair(true)
                  .queueCapacity(100 * threads)
                  .timeout(timeout)
                  .queueOrder(this == FAIR ? QueueOrder.ADAPTIVE : QueueOrder.FIFO));
      case STOCK -> Contender.SHORT.open(threads, timeout);
      case BULKHEAD_SHARE -> bulkheads(threads, threads / shape.keys());
      case BULKHEAD_HALF -> bulkheads(threads, threads / 2);
      case BULKHEAD_ALL -> bulkheads(threads, threads);
      case VEGAS -> partitioned(shape, Contender.vegas(threads));
      case GRADIENT2 -> partitioned(shape, Contender.gradient2(threads));
      case FIXED -> partitioned(shape, FixedLimit.of(2 * threads));
      case ORDERED -> guarded(pool.ordered(true).queueCapacity(ORDERED_QUEUE));
      case DYNAMIC_TP -> dynamicTp(threads);
    };
  }

  private static String keyOf(Object task) {
    return ((KeyedTask) task).key();
  }

  private static Server guarded(PoolProfile.Builder settings) {
    GuardedExecutor pool = new GuardedExecutor(settings.build());
    pool.initialize();
    return new Server(
        (task, deadline) -> pool.forKey(keyOf(task)).submitCompletable(task::getAsBoolean),
        pool::shutdown);
  }

  private static Server bulkheads(int threads, int callsPerKey) {
    BulkheadRegistry byKey =
        BulkheadRegistry.of(
            BulkheadConfig.custom().maxConcurrentCalls(Math.max(1, callsPerKey)).build());
    Server pool = Contender.skipping(threads);
    return new Server(
        (task, deadline) ->
            Bulkhead.decorateCompletionStage(
                    byKey.bulkhead(keyOf(task)), () -> pool.entrance().submit(task, deadline))
                .get(),
        pool.closer());
  }

  private static final class Partitions
      extends AbstractPartitionedLimiter.Builder<Partitions, Object> {
    @Override
    protected Partitions self() {
      return this;
    }
  }

  private static Server partitioned(KeyShape shape, Limit limit) {
    Partitions limiter = new Partitions().limit(limit).partitionResolver(KeyContender::keyOf);
    for (int i = 0; i < shape.keys(); i++) {
      limiter.partition(KeyScript.key(i), 0.999_999 / shape.keys()); // a sum above 1 is refused
    }
    return Contender.limited(shape.threads(), limiter.build());
  }

  private static Server dynamicTp(int threads) {
    OrderedDtpExecutor pool =
        ThreadPoolBuilder.newBuilder()
            .threadPoolName("measured")
            .corePoolSize(threads)
            .maximumPoolSize(threads)
            .workQueue("VariableLinkedBlockingQueue", ORDERED_QUEUE)
            .notifyEnabled(false)
            .buildOrdered();
    pool.prestartAllCoreThreads();
    return new Server(
        (task, deadline) ->
            CompletableFuture.supplyAsync(
                task::getAsBoolean, run -> pool.execute(run, keyOf(task))),
        pool::shutdown);
  }
}
