package io.github.executorguard.web;

import io.github.executorguard.autoconfigure.ExecutorGuardSettings;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatus;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Turns the pools' errors into HTTP answers. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HandlerExceptionResolver.class)
final class MvcConfiguration {
  @Bean
  static TranslatingResolver executorGuardTranslatingResolver(
      ObjectProvider<RejectionTranslator> translators,
      ObjectProvider<HandlerExceptionResolver> resolvers) {
    return new TranslatingResolver(translators.orderedStream().toList(), resolvers);
  }

  @Bean
  static ProblemResolver executorGuardProblemResolver(ExecutorGuardSettings settings) {
    ExecutorGuardSettings.Web web = settings.web();
    return new ProblemResolver(HttpStatus.valueOf(web.rejectionStatus()), web.retryAfter());
  }
}
