package io.github.executorguard.internal.boot.actuator;

import io.github.executorguard.PoolGroup;
import io.github.executorguard.durable.DeadWork;
import io.github.executorguard.internal.boot.checks.CheckRunner;
import io.github.executorguard.internal.boot.durable.wiring.DurablePools;
import io.github.executorguard.internal.boot.refresh.PoolUpdater;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans of the Actuator endpoint. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
public final class EndpointConfiguration {
  @Bean
  @ConditionalOnAvailableEndpoint
  @RegisterReflectionForBinding({
    PoolDescriptor.class,
    EndpointRequests.ErrorBody.class,
    DeadWorkOperations.DeadCallList.class,
    DeadWorkOperations.RetryResult.class,
    DeadWorkOperations.DiscardResult.class
  })
  ExecutorGuardEndpoint executorGuardEndpoint(
      ApplicationContext context,
      CheckRunner checks,
      PoolUpdater updater,
      ObjectProvider<DeadWork> deadWork,
      ObjectProvider<DurablePools> durable) {
    return new ExecutorGuardEndpoint(
        PoolGroup.of(context),
        checks,
        updater,
        new DeadWorkOperations(deadWork.getIfAvailable()),
        durable.getIfAvailable());
  }

  @Bean
  UnknownFieldAdvisor executorGuardUnknownFieldAdvisor() {
    return new UnknownFieldAdvisor();
  }
}
