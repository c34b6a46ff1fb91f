package io.github.executorguard.internal.boot.refresh;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;

/**
 * Applies a Spring Cloud refresh. Only a value that differs from the configuration last applied is
 * set, so a change made from the endpoint or from code stays until the same setting is edited.
 */
final class RefreshListener implements ApplicationListener<EnvironmentChangeEvent> {
  private static final Log LOG = LogFactory.getLog(GuardedExecutor.class);
  private static final Set<String> LIVE =
      Set.of(
          "core-size", "max-size", "queue-capacity", "timeout", "weights", "max-threads-per-key");

  private static final List<Map.Entry<String, Function<ExecutorGuardSettings, Object>>> GLOBALS =
      List.of(
          Map.entry("enable-async", all -> all.global().enableAsync()),
          Map.entry("checks", all -> all.global().checks()),
          Map.entry("synchronous", all -> all.global().synchronous()),
          Map.entry("shutdown", all -> all.global().shutdown()),
          Map.entry("web", all -> all.global().web()),
          Map.entry("durable", all -> all.global().durable()),
          Map.entry("pools.*.durable-table", ExecutorGuardSettings::durableTables));

  private final ApplicationContext context;
  private final ExecutorGuardSettings atStart;
  private final PoolUpdater updater;
  private final Map<String, PoolProfile> applied;

  RefreshListener(ApplicationContext context, ExecutorGuardSettings atStart, PoolUpdater updater) {
    this.context = context;
    this.atStart = atStart;
    this.updater = updater;
    this.applied = new LinkedHashMap<>(atStart.pools());
  }

  @Override
  public synchronized void onApplicationEvent(EnvironmentChangeEvent event) {
    ExecutorGuardSettings fresh;
    Map<String, PoolProfile> live = new LinkedHashMap<>();
    try {
      fresh = ExecutorGuardSettings.from(context.getEnvironment());
      fresh.pools().forEach((name, pool) -> live.put(name, withLiveShares(pool)));
      updater.apply(changesTo(live));
    } catch (IllegalArgumentException invalid) {
      // Throwing would keep the refresh from the rest of the application.
      LOG.error("The refresh changed no pool. " + invalid.getMessage());
      return;
    }
    applied.putAll(live);
    List<String> pending = needingRestart(fresh);
    if (!pending.isEmpty()) {
      LOG.warn("These changes need a restart: " + String.join("; ", pending) + ".");
    }
  }

  /** Shares that come with a change of fair or ordered wait for the same restart. */
  private PoolProfile withLiveShares(PoolProfile fresh) {
    PoolProfile last = applied.get(fresh.name());
    return last == null || (last.fair() == fresh.fair() && last.ordered() == fresh.ordered())
        ? fresh
        : last.toBuilder()
            .coreSize(fresh.coreSize())
            .maxSize(fresh.maxSize())
            .queueCapacity(fresh.queueCapacity())
            .timeout(fresh.timeout())
            .build();
  }

  private Map<GuardedExecutor, Consumer<PoolProfile.Builder>> changesTo(
      Map<String, PoolProfile> fresh) {
    Map<GuardedExecutor, Consumer<PoolProfile.Builder>> byPool = new LinkedHashMap<>();
    for (GuardedExecutor pool : PoolGroup.of(context).pools()) {
      String name = pool.profile().name();
      PoolProfile before = applied.get(name);
      PoolProfile after = fresh.get(name);
      if (before != null && after != null && atStart.pools().containsKey(name)) {
        byPool.put(pool, settings -> setDifferences(before, after, settings));
      }
    }
    return byPool;
  }

  private static void setDifferences(
      PoolProfile before, PoolProfile after, PoolProfile.Builder settings) {
    if (after.coreSize() != before.coreSize()) {
      settings.coreSize(after.coreSize());
    }
    if (after.maxSize() != before.maxSize()) {
      settings.maxSize(after.maxSize());
    }
    if (after.queueCapacity() != before.queueCapacity()) {
      settings.queueCapacity(after.queueCapacity());
    }
    if (!Objects.equals(after.timeout(), before.timeout())) {
      settings.timeout(after.timeout());
    }
    if (!Objects.equals(after.maxThreadsPerKey(), before.maxThreadsPerKey())) {
      settings.maxThreadsPerKey(after.maxThreadsPerKey());
    }
    Stream.concat(before.weights().keySet().stream(), after.weights().keySet().stream())
        .filter(key -> !Objects.equals(after.weights().get(key), before.weights().get(key)))
        .forEach(key -> settings.weight(key, after.weights().get(key)));
  }

  private List<String> needingRestart(ExecutorGuardSettings fresh) {
    List<String> pending = new ArrayList<>();
    atStart.pools().keySet().stream()
        .filter(name -> !fresh.pools().containsKey(name))
        .forEach(name -> pending.add("removing pool '" + name + "'"));
    for (PoolProfile after : fresh.pools().values()) {
      PoolProfile before = atStart.pools().get(after.name());
      if (before == null) {
        pending.add("adding pool '" + after.name() + "'");
        continue;
      }
      Map<String, String> old = before.settings();
      after
          .settings()
          .forEach((key, value) -> {
            if (!LIVE.contains(key) && !value.equals(old.get(key))) {
              pending.add(
                  "pool '%s' %s %s -> %s".formatted(after.name(), key, old.get(key), value));
            }
          });
    }
    GLOBALS.stream()
        .filter(part -> !part.getValue().apply(fresh).equals(part.getValue().apply(atStart)))
        .forEach(part -> pending.add("executor-guard." + part.getKey()));
    return pending;
  }
}
