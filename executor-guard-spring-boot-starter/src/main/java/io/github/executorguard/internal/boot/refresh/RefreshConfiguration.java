package io.github.executorguard.internal.boot.refresh;

import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Follows Spring Cloud's refresh, if the application has it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "org.springframework.cloud.context.environment.EnvironmentChangeEvent")
@Import(PoolUpdater.class)
public final class RefreshConfiguration {
  @Bean
  RefreshListener executorGuardRefreshListener(
      ApplicationContext context, ExecutorGuardSettings settings, PoolUpdater updater) {
    return new RefreshListener(context, settings, updater);
  }
}
