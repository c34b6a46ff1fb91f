package io.github.executorguard.internal.boot.durable.wiring;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.durable.database.CallTable;
import io.github.executorguard.internal.boot.durable.database.Database;
import io.github.executorguard.internal.boot.durable.database.TableCheck;
import io.github.executorguard.internal.boot.durable.database.TableNames;
import io.github.executorguard.internal.boot.durable.declaration.CallSchedule;
import io.github.executorguard.internal.boot.durable.declaration.DurableMethod;
import io.github.executorguard.internal.boot.durable.execution.MethodRunner;
import io.github.executorguard.internal.boot.durable.execution.PoolWork;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogMonitor;
import io.github.executorguard.internal.boot.durable.payload.ContextCarrier;
import io.github.executorguard.internal.boot.durable.payload.Json;
import io.github.executorguard.internal.boot.durable.payload.PayloadFormat;
import io.github.executorguard.internal.boot.durable.transaction.AttemptTransaction;
import io.github.executorguard.internal.boot.durable.transaction.CallerTransactions;
import io.github.executorguard.internal.boot.pools.MeterRegistries;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import io.github.executorguard.internal.boot.settings.GlobalProperties.DurableProperties;
import io.github.executorguard.internal.boot.startup.StartupException;
import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import io.github.executorguard.internal.text.Text;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.function.SingletonSupplier;

/** The context's durable pools, each opened when the first of its methods is found. */
public final class DurablePools {
  private final Map<String, DurablePool> pools = new ConcurrentHashMap<>();
  private final ConfigurableListableBeanFactory beans;
  private final Supplier<Json> json;
  private final Supplier<ContextCarrier> context;

  DurablePools(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    this.json = SingletonSupplier.of(() -> Requirements.json(beans.getBeanClassLoader()));
    this.context = SingletonSupplier.of(() -> new ContextCarrier(beans));
  }

  public Set<String> names() {
    return Collections.unmodifiableSet(new TreeSet<>(pools.keySet()));
  }

  Collection<DurablePool> all() {
    return pools.values();
  }

  public DurablePool named(String name) {
    DurablePool pool = pools.get(name);
    if (pool == null) {
      throw new IllegalArgumentException(
          "Pool '%s' has no @Durable method. These have: %s."
              .formatted(Text.oneLine(name), names()));
    }
    return pool;
  }

  void bindMeters() {
    MeterRegistries.of(beans)
        .forEach(registry -> all().forEach(pool -> pool.work.monitor().bindTo(registry)));
  }

  void store(DurableMethod method, @Nullable Object payload, Supplier<@Nullable String> key) {
    DurablePool pool = open(method);
    pool.store(requireNonNull(pool.work.methods().get(method.name())), payload, key);
  }

  /** Makes a method ready to be called and run, if it is not already. */
  @CanIgnoreReturnValue
  DurablePool open(DurableMethod method) {
    DurablePool known = pools.get(method.pool());
    if (known != null && known.work.methods().containsKey(method.name())) {
      return known;
    }
    Requirements.check(method, beans.getBeanClassLoader());
    // Beans are fetched outside the lock, since creating one may lead back here.
    DurablePool pool = known != null ? known : add(create(method));
    DurableProperties settings = pool.work.settings();
    PlatformTransactionManager manager = beans.getBean(CallerTransactions.class).manager;
    MethodRunner runner =
        new MethodRunner(
            method,
            () -> beans.getBean(method.beanName()),
            CallSchedule.of(method, settings, beans),
            new PayloadFormat(
                json.get(),
                method.name(),
                method.payloadType(),
                settings.maxPayloadSize().toBytes()),
            new AttemptTransaction(method, pool.table().database, manager, beans),
            context);
    pool.work.methods().putIfAbsent(method.name(), runner);
    return pool;
  }

  private DurablePool create(DurableMethod method) {
    String name = method.pool();
    method.require(
        !PoolLookup.isReplaced(beans, name),
        "needs pool '%s', which another bean has replaced".formatted(name),
        "Remove that bean. In a test, set executor-guard.synchronous=true instead");
    GuardedExecutor executor =
        PoolLookup.require(
            beans,
            name,
            "@Durable method %s names '%s', which is not a pool".formatted(method, name));
    method.require(
        !executor.profile().fair(),
        "is on pool '%s', which is fair, and stored calls cannot share thread time".formatted(name),
        "Remove fair from the pool, or give the method another pool. With ordered alone, keys take"
            + " turns, one call at a time");
    ExecutorGuardSettings all = beans.getBean(ExecutorGuardSettings.class);
    DurableProperties settings = all.global().durable();
    String tableName = TableNames.of(name, all.durableTables().get(name));
    Database database = beans.getBean(Database.class);
    boolean mayCreate =
        switch (settings.initializeSchema()) {
          case ALWAYS -> true;
          case EMBEDDED -> database.isEmbedded();
          case NEVER -> false;
        };
    CallTable table =
        new TableCheck(database, tableName, mayCreate, settings.run())
            .open(executor.profile().ordered());
    BacklogMonitor monitor = new BacklogMonitor(name, table, settings.pollInterval());
    return new DurablePool(
        new PoolWork(name, executor, table, new ConcurrentHashMap<>(), settings, monitor),
        beans.getBean(CallerTransactions.class));
  }

  private synchronized DurablePool add(DurablePool pool) {
    String name = pool.work.name();
    for (DurablePool other : pools.values()) {
      if (other.work.name().equals(name)) {
        return other;
      }
      if (other.table().name.equals(pool.table().name)) {
        throw new StartupException(
            "Pools '%s' and '%s' would share table %s"
                .formatted(other.work.name(), name, pool.table().name),
            "Give one its own with " + TableNames.key(name));
      }
    }
    pools.put(name, pool);
    ThreadPoolExecutorView.engineOf(pool.work.pool()).setStoredWork(pool);
    pool.table().database.budget.admit(pool.work::connectionsWanted);
    return pool;
  }
}
