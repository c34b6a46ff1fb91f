package io.github.executorguard.internal.boot.actuator;

import io.github.executorguard.PoolGroup;
import io.github.executorguard.durable.DeadWork;
import io.github.executorguard.internal.boot.checks.CheckRunner;
import io.github.executorguard.internal.boot.durable.wiring.DurablePools;
import io.github.executorguard.internal.boot.refresh.PoolUpdater;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;

/** The beans of the Actuator endpoint, if the application exposes it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
public final class EndpointConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnAvailableEndpoint(ExecutorGuardEndpoint.class)
  @Import(PoolUpdater.class)
  @ImportRuntimeHints(EndpointHints.class)
  static final class Exposed {
    @Bean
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
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    ServletConsoleExtension executorGuardServletConsole(
        ExecutorGuardEndpoint endpoint, EndpointAccessResolver access) {
      return new ServletConsoleExtension(new ConsolePage(endpoint, access));
    }

    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    ReactiveConsoleExtension executorGuardReactiveConsole(
        ExecutorGuardEndpoint endpoint, EndpointAccessResolver access) {
      return new ReactiveConsoleExtension(new ConsolePage(endpoint, access));
    }

    @Bean
    UnknownFieldAdvisor executorGuardUnknownFieldAdvisor() {
      return new UnknownFieldAdvisor();
    }
  }
}
