package io.github.executorguard.internal.diagnosis;

import static io.github.executorguard.internal.text.Quantities.count;
import static io.github.executorguard.internal.text.Quantities.number;
import static io.github.executorguard.internal.text.Quantities.time;
import static java.util.Objects.requireNonNullElse;

import io.github.executorguard.Checks;
import io.github.executorguard.Checks.Limits;
import io.github.executorguard.Finding;
import io.github.executorguard.PoolPlan;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.sizing.Sizing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules behind {@link Checks}. */
public final class SettingsChecker {
  /** The longest acceptable queue wait of a pool with no timeout: a common client timeout. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(30);

  private final List<Finding> findings = new ArrayList<>();
  private final List<PlanCapacity> pools;
  private final Limits limits;

  private SettingsChecker(List<PlanCapacity> pools, Limits limits) {
    this.pools = pools;
    this.limits = limits;
  }

  public static List<Finding> run(List<PoolPlan> plans, Limits limits) {
    List<PlanCapacity> pools = plans.stream().map(PlanCapacity::new).toList();
    SettingsChecker checks = new SettingsChecker(pools, limits);
    for (PlanCapacity pool : pools) {
      checks.checkMaxIsReachable(pool);
      checks.checkRoomToAdapt(pool);
      checks.checkQueueWait(pool);
      checks.checkWorkload(pool);
      checks.checkTimeout(pool);
    }
    checks.checkPlatformGrace();
    limits.requestThreads().ifPresent(checks::checkRequestThreads);
    limits.connections().ifPresent(checks::checkConnections);
    return List.copyOf(checks.findings);
  }

  private void checkMaxIsReachable(PlanCapacity pool) {
    if (!pool.growsBehindQueue() || pool.maxBusyThreads() > pool.coreThreads()) {
      return;
    }
    PoolProfile profile = pool.profile();
    String why =
        pool.isUnbounded()
            ? "a queue of " + profile.queueCapacity() + " is as good as unbounded"
            : "that takes %s + %s tasks, while @Guarded callers are limited to %s"
                .formatted(pool.coreThreads(), profile.queueCapacity(), pool.maxTasks());
    long shorter = pool.maxTasks() - profile.maxSize();
    add(
        "unreachable-max",
        pool,
        "never reaches max-size %s: it grows past %s only when its queue is full, and %s."
            .formatted(profile.maxSize(), count(pool.coreThreads(), "thread"), why),
        "Set growth to threads-first, or lower queue-capacity%s."
            .formatted(pool.isUnbounded() || shorter < 0 ? "" : " to " + shorter));
  }

  private void checkRoomToAdapt(PlanCapacity pool) {
    PoolProfile profile = pool.profile();
    if (profile.growth() == Growth.ADAPTIVE && profile.maxSize() == pool.coreThreads()) {
      add(
          "nothing-to-adapt",
          pool,
          "has adaptive growth, but core-size and max-size allow only %s."
              .formatted(count(profile.maxSize(), "thread")),
          "Set max-size to the most that what the tasks call may ever get, and core-size low.");
    }
  }

  private void checkQueueWait(PlanCapacity pool) {
    PoolProfile profile = pool.profile();
    Duration latency = profile.workload().latency();
    int threads = pool.maxBusyThreads();
    if (latency == null || threads == 0 || profile.queueOrder() == QueueOrder.ADAPTIVE) {
      return;
    }
    int queued = (int) Math.min(profile.queueCapacity(), pool.maxTasks() - threads);
    Duration wait = Sizing.queueWait(queued, threads, latency);
    Duration timeout = profile.timeout();
    Duration limit = requireNonNullElse(timeout, MAX_WAIT);
    if (wait.compareTo(limit) > 0) {
      // A timeout covers the task's own run too.
      Duration usable = timeout == null ? limit : limit.minus(latency);
      add(
          "queue-too-long",
          pool,
          "makes the last task of a full queue wait %s x %s / %s = %s, past %s%s."
              .formatted(
                  queued,
                  time(latency),
                  count(threads, "thread"),
                  time(wait),
                  timeout == null ? "" : "its timeout of ",
                  time(limit)),
          "Lower queue-capacity to %s, or use queue-order adaptive%s."
              .formatted(
                  Math.max(0, usable.multipliedBy(threads).dividedBy(latency)),
                  timeout == null ? " with a timeout" : ""));
    }
  }

  private void checkWorkload(PlanCapacity pool) {
    Workload workload = pool.profile().workload();
    Double rate = workload.rate();
    Duration longest =
        Stream.of(workload.latency(), workload.p95Latency())
            .filter(Objects::nonNull)
            .max(Duration::compareTo)
            .orElse(null);
    if (rate == null || longest == null) {
      return;
    }
    int needed = Sizing.threadsForRate(rate, longest);
    if (needed > pool.maxBusyThreads()) {
      int core = Sizing.threadsForRate(rate, requireNonNullElse(workload.latency(), longest));
      boolean callersLimitIt =
          pool.maxTasks() < needed && pool.plan().callers() == PoolPlan.Callers.ALL_WAIT;
      add(
          "undersized",
          pool,
          "needs %s a second x %s%s = %s threads, and can use %s."
              .formatted(
                  number(rate),
                  time(longest),
                  longest.equals(workload.latency()) ? "" : " (p95)",
                  needed,
                  pool.maxBusyThreads()),
          "Set core-size to %s and max-size to %s%s."
              .formatted(
                  Recommender.coreSizeFor(
                      pool.profile(),
                      Math.max(
                          pool.profile().coreSize(),
                          pool.maxBusyThreads() < pool.profile().maxSize() ? needed : core)),
                  Math.max(pool.profile().maxSize(), needed),
                  callersLimitIt ? ", with max-held-callers at least as high" : ""));
    }
  }

  private void checkTimeout(PlanCapacity pool) {
    Duration timeout = pool.profile().timeout();
    if (timeout != null && timeout.compareTo(limits.shutdownTimeout()) > 0) {
      add(
          "shutdown-too-short",
          pool,
          "gives a task %s, but a shutdown abandons it after %s."
              .formatted(time(timeout), time(limits.shutdownTimeout())),
          "Raise executor-guard.shutdown.timeout to %s, or lower the pool's timeout."
              .formatted(pool.profile().settings().get("timeout")));
    }
  }

  private void checkPlatformGrace() {
    Duration grace = limits.platformGrace();
    Duration total = limits.webDrain().plus(limits.shutdownTimeout());
    if (grace != null && total.compareTo(grace) > 0 && !pools.isEmpty()) {
      add(
          "shutdown-too-short",
          pools,
          "A shutdown may take %s for web requests + %s for the pools = %s, and the platform allows %s."
              .formatted(
                  time(limits.webDrain()),
                  time(limits.shutdownTimeout()),
                  time(total),
                  time(grace)),
          "Lower executor-guard.shutdown.timeout or spring.lifecycle.timeout-per-shutdown-phase, or"
              + " raise the platform's grace period and executor-guard.shutdown.platform-grace.");
    }
  }

  private void checkRequestThreads(int threads) {
    List<PlanCapacity> holders = pools.stream().filter(pool -> pool.maxHeldCallers() > 0).toList();
    long ownLimits = 0;
    long defaults = 0;
    for (PlanCapacity pool : holders) {
      if (pool.profile().maxHeldCallers() == null) {
        defaults += pool.maxHeldCallers();
      } else {
        ownLimits += pool.maxHeldCallers();
      }
    }
    long shared = Math.min(defaults, Bounds.callersForAllPools(threads));
    if (ownLimits + shared >= threads) {
      add(
          "request-threads-exhaustible",
          holders,
          "Pools may hold %s callers (%s%s), and the server has %s request threads."
              .formatted(
                  ownLimits + shared,
                  sum(holders, PlanCapacity::maxHeldCallers),
                  shared < defaults ? "; those without a limit of their own share " + shared : "",
                  threads),
          "Lower max-held-callers until the sum is below " + threads + ".");
    }
  }

  private void checkConnections(int connections) {
    List<PlanCapacity> users =
        pools.stream().filter(pool -> pool.profile().usesDatasource()).toList();
    long threads = users.stream().mapToLong(PlanCapacity::maxBusyThreads).sum();
    if (threads >= connections) {
      add(
          "connections-exhaustible",
          users,
          "Pools with uses-datasource may run %s threads (%s), and the connection pool has %s."
              .formatted(threads, sum(users, PlanCapacity::maxBusyThreads), connections),
          "Lower max-size until the sum is below %s, or enlarge the connection pool (for HikariCP,"
                  .formatted(connections)
              + " spring.datasource.hikari.maximum-pool-size).");
    }
  }

  private static String sum(List<PlanCapacity> pools, ToLongFunction<PlanCapacity> term) {
    return pools.stream()
        .map(pool -> term.applyAsLong(pool) + " in '" + pool.profile().name() + "'")
        .collect(Collectors.joining(" + "));
  }

  private void add(String id, PlanCapacity pool, String predicate, String fix) {
    add(id, List.of(pool), "Pool '" + pool.profile().name() + "' " + predicate, fix);
  }

  private void add(String id, List<PlanCapacity> concerned, String problem, String fix) {
    List<String> names = concerned.stream().map(pool -> pool.profile().name()).toList();
    findings.add(new Finding(id, names, problem, fix));
  }
}
