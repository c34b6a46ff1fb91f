package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import io.github.executorguard.internal.boot.startup.StartupException;

/** Creates the beans that {@link PoolRegistrar} defines. */
final class PoolFactory {
  private PoolFactory() {}

  static GuardedExecutor create(String name, ExecutorGuardSettings settings, PoolHooks hooks) {
    PoolProfile profile = settings.pools().get(name);
    if (profile == null) {
      throw changedSinceDefinition(name, "is no longer declared");
    }
    GuardedExecutor pool = new GuardedExecutor(profile);
    hooks.decorate(pool);
    hooks.addListeners(pool);
    return pool;
  }

  static StartupException changedSinceDefinition(String name, String change) {
    return new StartupException(
        "executor-guard.pools.%s %s: the beans were defined from other settings"
            .formatted(name, change),
        "Declare the same pools when AOT processing runs as when the application does; only"
            + " their values may differ");
  }
}
