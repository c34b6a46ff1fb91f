package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.AsyncTracker;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.scan.BeanScanner;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import java.util.concurrent.Executor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** The beans for the settings and the pools. */
@Configuration(proxyBeanMethods = false)
@Import({PoolRegistrar.class, BeanScanner.class})
public final class PoolConfiguration {

  @Bean
  static ExecutorGuardSettings executorGuardSettings(Environment environment) {
    return ExecutorGuardSettings.from(environment);
  }

  /** An application may declare one too. The second to see a bean leaves it alone. */
  @Bean(autowireCandidate = false)
  static AsyncTracker executorGuardAsyncTracker() {
    return new AsyncTracker();
  }

  @Bean
  static PoolInjection executorGuardPoolInjection() {
    return new PoolInjection();
  }

  /** Keeps pools eager under lazy initialization, whichever executor type they are declared as. */
  @Bean
  static LazyInitializationExcludeFilter executorGuardEagerPools() {
    return (name, definition, type) ->
        Executor.class.isAssignableFrom(type) && type.isAssignableFrom(GuardedExecutor.class);
  }

  @Bean
  static SynchronousPools executorGuardSynchronousPools(
      ObjectProvider<ExecutorGuardSettings> settings) {
    return new SynchronousPools(settings);
  }

  @Bean
  static PoolHooks executorGuardPoolHooks(ConfigurableListableBeanFactory beans) {
    return new PoolHooks(beans);
  }

  @Bean
  static PoolInitializer executorGuardPoolInitializer(
      ConfigurableApplicationContext context, ExecutorGuardSettings settings, PoolHooks hooks) {
    return new PoolInitializer(context, settings, hooks);
  }

  @Bean
  static AsyncNameVerifier executorGuardAsyncNameVerifier(
      ConfigurableListableBeanFactory beans, ExecutorGuardSettings settings, BeanScanner scanner) {
    return new AsyncNameVerifier(beans, settings, scanner);
  }
}
