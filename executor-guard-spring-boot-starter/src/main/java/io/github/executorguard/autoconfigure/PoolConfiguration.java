package io.github.executorguard.autoconfigure;

import io.github.executorguard.AsyncTracker;
import io.github.executorguard.GuardedExecutor;
import java.util.concurrent.Executor;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** The settings, the pools, and what joins them to the application. */
@Configuration(proxyBeanMethods = false)
@Import(PoolRegistrar.class)
@RegisterReflectionForBinding(PoolProperties.class)
final class PoolConfiguration {

  @Bean
  static ExecutorGuardSettings executorGuardSettings(Environment environment) {
    return ExecutorGuardSettings.from(environment);
  }

  @Bean
  @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
  static AsyncTracker executorGuardAsyncTracker() {
    return new AsyncTracker();
  }

  @Bean
  static AsyncEnabler executorGuardAsyncEnabler(Environment environment) {
    return new AsyncEnabler(environment);
  }

  @Bean
  static PoolInjection executorGuardPoolInjection() {
    return new PoolInjection();
  }

  /** A {@code @Bean} method that makes a pool may declare any of its executor types. */
  @Bean
  static LazyInitializationExcludeFilter executorGuardEagerPools() {
    return (name, definition, type) ->
        Executor.class.isAssignableFrom(type) && type.isAssignableFrom(GuardedExecutor.class);
  }

  @Bean
  static PoolHooks executorGuardPoolHooks(ConfigurableListableBeanFactory beans) {
    return new PoolHooks(beans);
  }

  @Bean
  static PoolStartup executorGuardPoolStartup(
      ApplicationContext context, ExecutorGuardSettings settings, PoolHooks hooks) {
    return new PoolStartup(context, settings, hooks);
  }

  @Bean
  static AsyncNames executorGuardAsyncNames(
      ConfigurableListableBeanFactory beans, ExecutorGuardSettings settings) {
    return new AsyncNames(beans, settings);
  }
}
