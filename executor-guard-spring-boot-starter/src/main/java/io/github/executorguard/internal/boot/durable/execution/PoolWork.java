package io.github.executorguard.internal.boot.durable.execution;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.durable.database.CallTable;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogMonitor;
import io.github.executorguard.internal.boot.settings.GlobalProperties.DurableProperties;
import io.github.executorguard.internal.settings.Bounds;
import java.util.Map;

/** A pool, its table and its durable methods by name. */
public record PoolWork(
    String name,
    GuardedExecutor pool,
    CallTable table,
    Map<String, MethodRunner> methods,
    DurableProperties settings,
    BacklogMonitor monitor) {

  /** How many connections the pool's attempts could hold at once. */
  public int connectionsWanted() {
    return settings.run()
            && methods.values().stream().anyMatch(m -> m.transaction().holdsConnection())
        ? Bounds.threadsBeforeQueue(pool.profile())
        : 0;
  }
}
