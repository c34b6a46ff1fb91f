package io.github.executorguard.operations;

import io.github.executorguard.PoolGroup;
import io.github.executorguard.autoconfigure.ExecutorGuardSettings;
import io.github.executorguard.durable.DeadWork;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The wiring of the checks, the endpoint and the refresh. */
final class OperationsConfiguration {
  private OperationsConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  static final class Checking {
    @Bean
    Inspector executorGuardInspector(
        ConfigurableApplicationContext context, ExecutorGuardSettings settings) {
      return new Inspector(context, settings);
    }

    @Bean
    LiveChanges executorGuardLiveChanges(Inspector inspector) {
      return new LiveChanges(inspector);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static final class Endpoint {
    @Bean
    @ConditionalOnAvailableEndpoint
    @RegisterReflectionForBinding({
      PoolDescriptor.class,
      Requests.Refusal.class,
      DeadWorkOperations.Listing.class,
      DeadWorkOperations.Retried.class
    })
    ExecutorGuardEndpoint executorGuardEndpoint(
        ApplicationContext context,
        Inspector inspector,
        LiveChanges changes,
        ObjectProvider<DeadWork> deadWork) {
      return new ExecutorGuardEndpoint(
          PoolGroup.of(context),
          inspector,
          changes,
          new DeadWorkOperations(deadWork.getIfAvailable()));
    }

    @Bean
    UnknownFieldAdvisor executorGuardUnknownFieldAdvisor() {
      return new UnknownFieldAdvisor();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.cloud.context.environment.EnvironmentChangeEvent")
  static final class Refresh {
    @Bean
    RefreshListener executorGuardRefreshListener(
        ApplicationContext context, ExecutorGuardSettings settings, LiveChanges changes) {
      return new RefreshListener(context, settings, changes);
    }
  }
}
