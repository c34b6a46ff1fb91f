package io.github.executorguard.internal.boot.checks;

import io.github.executorguard.Checks;
import io.github.executorguard.Finding;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.github.executorguard.PoolPlan;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.Recommendation;
import io.github.executorguard.internal.boot.jdbc.ConnectionPools;
import io.github.executorguard.internal.boot.scan.BeanScanner;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import io.github.executorguard.internal.boot.settings.GlobalProperties;
import io.github.executorguard.internal.boot.settings.GlobalProperties.CheckMode;
import io.github.executorguard.internal.boot.startup.StartupException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.function.SingletonSupplier;

/** Gathers the application's facts for the {@link Checks}, and runs them at start and on demand. */
public final class CheckRunner implements SmartInitializingSingleton {
  private static final Log LOG = LogFactory.getLog(GuardedExecutor.class);

  /** Boot's default for {@code spring.lifecycle.timeout-per-shutdown-phase}. */
  private static final Duration DEFAULT_WEB_DRAIN = Duration.ofSeconds(30);

  private final ConfigurableApplicationContext context;
  private final GlobalProperties settings;
  private final PoolGroup group;
  private final SingletonSupplier<PoolCallers> callers;
  private final SingletonSupplier<Duration> webDrain = SingletonSupplier.of(this::readWebDrain);

  public CheckRunner(
      ConfigurableApplicationContext context, ExecutorGuardSettings settings, BeanScanner scanner) {
    this.context = context;
    this.settings = settings.global();
    this.group = PoolGroup.of(context);
    this.callers = SingletonSupplier.of(() -> new PoolCallers(context.getBeanFactory(), scanner));
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (group.pools().isEmpty()) {
      return;
    }
    // Durable calls are neither queued nor refused, and their pool logs a line of its own.
    group.pools().stream()
        .filter(pool -> !callers.obtain().areAllDurable(pool))
        .forEach(pool -> LOG.info(PoolPlan.of(pool.profile()).describe()));
    List<Finding> findings = findings();
    if (settings.checks() == CheckMode.FAIL && !findings.isEmpty()) {
      throw new StartupException(
          "executor-guard.checks is 'fail', and the checks found",
          findings,
          "Correct these settings, or set executor-guard.checks to warn");
    }
    findings.forEach(LOG::warn);
    if (settings.checks() != CheckMode.OFF
        && usesDatasource(group.pools())
        && ConnectionPools.size(context).isEmpty()) {
      LOG.info("uses-datasource is not checked: there is no connection pool of a known size.");
    }
  }

  /** Checks the settings now in force. */
  public List<Finding> findings() {
    return findings(GuardedExecutor::profile);
  }

  /** Returns the findings that this pool would add if it had these sizes. */
  public List<Finding> findingsAddedBy(GuardedExecutor pool, Recommendation.Sizes sizes) {
    PoolProfile resized =
        pool.profile().toBuilder()
            .coreSize(sizes.coreSize())
            .maxSize(sizes.maxSize())
            .queueCapacity(sizes.queueCapacity())
            .build();
    List<Finding> added =
        new ArrayList<>(findings(each -> each.equals(pool) ? resized : each.profile()));
    added.removeAll(findings());
    return added;
  }

  private List<Finding> findings(Function<GuardedExecutor, PoolProfile> profiles) {
    List<GuardedExecutor> pools = group.pools();
    if (settings.checks() == CheckMode.OFF || pools.isEmpty()) {
      return List.of();
    }
    return Checks.run(
        pools.stream().map(pool -> plan(pool, profiles.apply(pool))).toList(),
        new Checks.Limits(
            group.shutdownTimeout(),
            webDrain.obtain(),
            settings.shutdown().platformGrace(),
            group.requestThreads(),
            usesDatasource(pools) ? ConnectionPools.size(context) : OptionalInt.empty()));
  }

  /** Logs the current findings, except those that were already known. */
  public void logNewFindings(List<Finding> known) {
    findings().stream().filter(finding -> !known.contains(finding)).forEach(LOG::warn);
  }

  private PoolPlan plan(GuardedExecutor pool, PoolProfile profile) {
    return new PoolPlan(profile, callers.obtain().of(pool), pool.snapshot().maxHeldCallers());
  }

  private Duration readWebDrain() {
    Binder binder = Binder.get(context.getEnvironment());
    // Boot registers this bean when it creates an embedded server.
    if (!context.containsLocalBean("webServerGracefulShutdown")
        || "immediate"
            .equalsIgnoreCase(binder.bind("server.shutdown", String.class).orElse("graceful"))) {
      return Duration.ZERO;
    }
    return binder
        .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
        .orElse(DEFAULT_WEB_DRAIN);
  }

  private static boolean usesDatasource(List<GuardedExecutor> pools) {
    return pools.stream().anyMatch(pool -> pool.profile().usesDatasource());
  }
}
