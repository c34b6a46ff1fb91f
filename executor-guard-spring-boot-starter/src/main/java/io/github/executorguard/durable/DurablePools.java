package io.github.executorguard.durable;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import io.github.executorguard.internal.boot.settings.GlobalProperties.DurableProperties;
import io.github.executorguard.internal.boot.startup.StartupException;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.text.Text;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.util.function.SingletonSupplier;

/**
 * The context's durable pools, each opened when the first of its methods is found. They stop in two
 * steps around the drain of the thread pools: claiming ends before it, and heartbeats after it.
 */
final class DurablePools implements SmartLifecycle, DisposableBean, MeterBinder {
  enum Stage {
    STOPPED,
    HOLDING,
    CLAIMING
  }

  private final Map<String, DurablePool> pools = new ConcurrentHashMap<>();
  private final List<MeterRegistry> registries = new ArrayList<>();
  private final Supplier<Json> json;
  private final ConfigurableListableBeanFactory beans;
  private final Supplier<ExecutorGuardSettings> settings;
  private volatile Stage stage = Stage.STOPPED;

  DurablePools(ConfigurableListableBeanFactory beans, Supplier<ExecutorGuardSettings> settings) {
    this.beans = beans;
    this.settings = settings;
    this.json = SingletonSupplier.of(() -> Requirements.json(beans.getBeanClassLoader()));
  }

  Set<String> names() {
    return Collections.unmodifiableSet(new TreeSet<>(pools.keySet()));
  }

  DurablePool named(String name) {
    DurablePool pool = pools.get(name);
    if (pool == null) {
      throw new IllegalArgumentException(
          "Pool '%s' has no @Durable method. These have: %s."
              .formatted(Text.oneLine(name), names()));
    }
    return pool;
  }

  void enqueue(DurableMethod method, @Nullable Object payload) {
    DurablePool pool = open(method);
    pool.enqueue(requireNonNull(pool.handler(method.name())), payload);
  }

  /** Makes a method ready to be called and run, if it is not already. */
  DurablePool open(DurableMethod method) {
    DurablePool pool = pools.get(method.pool());
    if (pool != null && pool.handler(method.name()) != null) {
      return pool;
    }
    Requirements.check(method, beans.getBeanClassLoader());
    // Beans are fetched outside the lock, since creating one may lead back here.
    ExecutorGuardSettings all = settings.get();
    DurablePool opened = pool != null ? pool : create(method, all);
    PayloadFormat format =
        new PayloadFormat(
            json.get(),
            method.name(),
            method.payloadType(),
            all.global().durable().maxPayloadSize().toBytes());
    return add(opened, method, format);
  }

  private DurablePool create(DurableMethod method, ExecutorGuardSettings all) {
    String name = method.pool();
    GuardedExecutor executor =
        PoolLookup.require(
            beans,
            name,
            "@Durable method %s names '%s', which is not a pool".formatted(method, name));
    DurableProperties durable = all.global().durable();
    String table = TableNames.of(name, all.durableTables().get(name));
    Database database = beans.getBean(Database.class);
    database.requireTable(
        table,
        switch (durable.initializeSchema()) {
          case ALWAYS -> true;
          case EMBEDDED -> database.isEmbedded();
          case NEVER -> false;
        });
    RetryPolicy retries = new RetryPolicy(durable.maxAttempts(), durable.retryDelay());
    Shift.Timing timing = new Shift.Timing(durable.pollInterval(), durable.heartbeat(), retries);
    return new DurablePool(name, executor, database, table, timing);
  }

  private synchronized DurablePool add(
      DurablePool candidate, DurableMethod method, PayloadFormat format) {
    DurablePool pool = pools.getOrDefault(candidate.name, candidate);
    pool.add(method, () -> beans.getBean(method.beanName()), format);
    if (!pools.containsKey(pool.name)) {
      for (DurablePool other : pools.values()) {
        if (other.table().name().equals(pool.table().name())) {
          throw new StartupException(
              "Pools '%s' and '%s' would share table %s"
                  .formatted(other.name, pool.name, pool.table().name()),
              "Give one its own with " + TableNames.key(pool.name));
        }
      }
      pools.put(pool.name, pool);
      pool.database.budget.admit(() -> Bounds.threadsBeforeQueue(pool.pool.profile()));
      registries.forEach(pool.meters::bindTo);
    }
    pool.moveTo(stage);
    return pool;
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    registries.add(registry);
    pools.values().forEach(pool -> pool.meters.bindTo(registry));
  }

  private synchronized void moveTo(Stage next) {
    stage = next;
    pools.values().forEach(pool -> pool.moveTo(next));
  }

  /** Just below the phase in which the thread pools drain. */
  @Override
  public int getPhase() {
    return ExecutorConfigurationSupport.DEFAULT_PHASE - 2;
  }

  @Override
  public boolean isRunning() {
    return stage != Stage.STOPPED;
  }

  @Override
  public void start() {
    moveTo(Stage.HOLDING);
  }

  @Override
  public void stop() {
    moveTo(Stage.STOPPED);
  }

  @Override
  public void destroy() {
    stop();
  }

  /** The first step of stopping, and the last of starting. */
  SmartLifecycle claiming() {
    return new SmartLifecycle() {
      @Override
      public int getPhase() {
        return ExecutorConfigurationSupport.DEFAULT_PHASE + 1;
      }

      @Override
      public boolean isRunning() {
        return stage == Stage.CLAIMING;
      }

      @Override
      public void start() {
        moveTo(Stage.CLAIMING);
      }

      @Override
      public void stop() {
        moveTo(Stage.HOLDING);
      }
    };
  }
}
