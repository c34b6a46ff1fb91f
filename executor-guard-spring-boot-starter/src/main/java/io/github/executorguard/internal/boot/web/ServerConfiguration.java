package io.github.executorguard.internal.boot.web;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Tells the pools how many request threads the embedded server has. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(WebServerFactoryCustomizer.class)
public final class ServerConfiguration {
  /** A customizer learns which server is in use, before any ordinary bean is created. */
  @Bean
  static WebServerFactoryCustomizer<WebServerFactory> executorGuardRequestThreads(
      ApplicationContext context) {
    return factory ->
        RequestThreads.of(factory.getClass(), context.getEnvironment())
            .ifPresent(threads -> setRequestThreads(context, threads));
  }

  /** Requests reach the pools of a parent context too. */
  private static void setRequestThreads(ApplicationContext context, int threads) {
    PoolGroup.of(context).setRequestThreads(threads);
    for (ApplicationContext up = context.getParent(); up != null; up = up.getParent()) {
      if (up.getBeanNamesForType(GuardedExecutor.class, true, false).length > 0) {
        PoolGroup.of(up).setRequestThreads(threads);
      }
    }
  }
}
