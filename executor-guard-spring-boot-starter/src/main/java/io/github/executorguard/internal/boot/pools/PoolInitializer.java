package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import io.github.executorguard.internal.logging.PoolLog;
import java.util.List;
import java.util.concurrent.Executor;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Creates every pool together with the singletons. Listeners and meter registries are attached
 * afterwards, so that a pool never causes a registry to be created early.
 */
final class PoolInitializer implements InitializingBean, SmartInitializingSingleton {
  private final ConfigurableApplicationContext context;
  private final ExecutorGuardSettings settings;
  private final PoolHooks hooks;

  PoolInitializer(
      ConfigurableApplicationContext context, ExecutorGuardSettings settings, PoolHooks hooks) {
    this.context = context;
    this.settings = settings;
    this.hooks = hooks;
  }

  @Override
  public void afterPropertiesSet() {
    PoolGroup.of(context).setShutdownTimeout(settings.global().shutdown().timeout());
    for (String name : settings.pools().keySet()) {
      if (!context.containsBean(name)) {
        throw PoolFactory.changedSinceDefinition(name, "has no bean");
      }
      if (!(context.getBean(name) instanceof Executor)) {
        throw PoolRegistrar.refusal(
            name, "has the name of another bean, which is not an executor", "Rename one of them");
      }
    }
    for (String name : context.getBeanNamesForType(GuardedExecutor.class, false, false)) {
      context.getBean(name);
    }
  }

  @Override
  public void afterSingletonsInstantiated() {
    List<GuardedExecutor> pools = PoolGroup.of(context).pools();
    if (!pools.isEmpty()) {
      if (settings.global().synchronous()) {
        PoolLog.warn(
            "executor-guard.synchronous is true: every pool runs its tasks in the caller, with no"
                + " limit or timeout, and durable calls are not stored. Use it only in tests.");
      }
      hooks.resolve();
      pools.forEach(hooks::addListeners);
      MeterRegistries.of(context).forEach(registry -> pools.forEach(pool -> pool.bindTo(registry)));
      DelayedRegistryClose.install(context);
    }
  }
}
