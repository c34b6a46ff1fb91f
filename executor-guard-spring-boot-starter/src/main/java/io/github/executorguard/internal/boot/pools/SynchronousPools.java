package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;

/** Applies {@code executor-guard.synchronous} to each pool bean, before anything can use it. */
final class SynchronousPools implements BeanPostProcessor, PriorityOrdered {
  private final ObjectProvider<ExecutorGuardSettings> settings;

  SynchronousPools(ObjectProvider<ExecutorGuardSettings> settings) {
    this.settings = settings;
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof GuardedExecutor pool
        && settings.getObject().global().synchronous()
        && !PoolLookup.isMock(pool)) {
      ThreadPoolExecutorView.engineOf(pool).submitter().makeSynchronous();
    }
    return bean;
  }
}
