package io.github.executorguard.benchmarks.cost;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile;
import io.github.resilience4j.bulkhead.ThreadPoolBulkhead;
import io.github.resilience4j.bulkhead.ThreadPoolBulkheadConfig;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.dromara.dynamictp.core.aware.AwareManager;
import org.dromara.dynamictp.core.executor.DtpExecutor;
import org.dromara.dynamictp.core.support.ExecutorWrapper;
import org.dromara.dynamictp.core.support.ThreadPoolBuilder;
import org.jboss.threads.EnhancedQueueExecutor;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** The pools whose cost is compared. All serve in order of arrival, and throw when full. */
public enum Contender {
  GUARDED("executor-guard, with meters"),
  TIMED_STOCK("stock, with Micrometer's timers"),
  DYNAMIC_TP("DynamicTp, monitoring on"),
  BARE_STOCK("stock, no meters"),
  RESILIENCE4J("Resilience4j bulkhead, no meters"),
  JBOSS("JBoss EnhancedQueueExecutor, no meters");

  static final String POOL = "measured";

  final String title;

  Contender(String title) {
    this.title = title;
  }

  /** Opens the pool in a Boot application. */
  Pool open(int core, int max, int queue) {
    ConfigurableApplicationContext context =
        this == GUARDED
            ? Application.startWithPool(
                Map.of("core-size", core, "max-size", max, "queue-capacity", queue))
            : Application.start(Side.STOCK, 0, Setting.BASE, queue);
    Pool pool = openIn(context, core, max, queue);
    return new Pool(
        pool.executor(),
        pool.completed(),
        () -> {
          try (context) {
            pool.closer().close();
          }
        });
  }

  private Pool openIn(ApplicationContext context, int core, int max, int queue) {
    return switch (this) {
      case GUARDED -> of(context.getBean(POOL, GuardedExecutor.class));
      case TIMED_STOCK ->
          timed(stock(core, max, queue), context.getBean(PrometheusMeterRegistry.class));
      case DYNAMIC_TP -> dynamicTp(core, max, queue);
      case BARE_STOCK -> of(stock(core, max, queue));
      case RESILIENCE4J -> resilience4j(core, max, queue);
      case JBOSS -> jboss(core, max, queue);
    };
  }

  static PoolProfile.Builder profile(int core, int max, int queue) {
    return PoolProfile.builder(POOL).coreSize(core).maxSize(max).queueCapacity(queue);
  }

  static MeterRegistry prometheus() {
    return new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  }

  static GuardedExecutor guarded(PoolProfile.Builder profile) {
    GuardedExecutor pool = new GuardedExecutor(profile.build());
    pool.bindTo(prometheus());
    return pool;
  }

  private static ThreadPoolTaskExecutor stock(int core, int max, int queue) {
    ThreadPoolTaskExecutor pool = uninitialisedStock(core, max, queue);
    pool.initialize();
    return pool;
  }

  static ThreadPoolTaskExecutor uninitialisedStock(int core, int max, int queue) {
    ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
    pool.setCorePoolSize(core);
    pool.setMaxPoolSize(max);
    pool.setQueueCapacity(queue);
    return pool;
  }

  static long completedBy(ThreadPoolTaskExecutor pool) {
    return pool instanceof GuardedExecutor guarded
        ? guarded.snapshot().count(Outcome.COMPLETED)
        : pool.getThreadPoolExecutor().getCompletedTaskCount();
  }

  private static Pool of(ThreadPoolTaskExecutor pool) {
    return new Pool(pool, () -> completedBy(pool), pool::shutdown);
  }

  private static Pool timed(ThreadPoolTaskExecutor pool, MeterRegistry registry) {
    Executor timed = ExecutorServiceMetrics.monitor(registry, pool, POOL);
    return new Pool(timed, registry.get("executor.execution").timer()::count, pool::shutdown);
  }

  /**
   * Registers the pool for monitoring as DynamicTp's own start-up does. The other half of that
   * start-up, which sets up chat alerts, is left out, so nothing is contacted.
   */
  private static Pool dynamicTp(int core, int max, int queue) {
    DtpExecutor pool =
        ThreadPoolBuilder.newBuilder()
            .threadPoolName(POOL)
            .corePoolSize(core)
            .maximumPoolSize(max)
            .workQueue("VariableLinkedBlockingQueue", queue)
            .notifyEnabled(false)
            .buildDynamic();
    ExecutorWrapper monitored = new ExecutorWrapper(pool);
    AwareManager.register(monitored);
    return new Pool(
        pool,
        pool::getCompletedTaskCount,
        () -> {
          pool.shutdown();
          var seen = monitored.getThreadPoolStatProvider().getPerformanceProvider();
          if (seen.getSnapshotAndReset().getTps() == 0) {
            throw new IllegalStateException("DynamicTp's monitoring saw no task");
          }
        });
  }

  private static Pool resilience4j(int core, int max, int queue) {
    ThreadPoolBulkhead bulkhead =
        ThreadPoolBulkhead.of(
            POOL,
            ThreadPoolBulkheadConfig.custom()
                .maxThreadPoolSize(max)
                .coreThreadPoolSize(core)
                .queueCapacity(queue)
                .build());
    return new Pool(bulkhead::submit, null, bulkhead);
  }

  private static Pool jboss(int core, int max, int queue) {
    EnhancedQueueExecutor pool =
        new EnhancedQueueExecutor.Builder()
            .setCorePoolSize(core)
            .setMaximumPoolSize(max)
            .setMaximumQueueSize(queue)
            .setGrowthResistance(1) // the JDK's order: core, queue, max
            .setThreadFactory(Executors.defaultThreadFactory())
            .setRegisterMBean(false)
            .build();
    return new Pool(pool, null, pool::shutdown);
  }
}
