package io.github.executorguard.internal.boot.web;

import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import io.github.executorguard.internal.boot.settings.GlobalProperties.WebProperties;
import io.github.executorguard.web.RejectionTranslator;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatus;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Turns the pools' errors into HTTP responses. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HandlerExceptionResolver.class)
public final class MvcConfiguration {
  @Bean
  static TranslatingResolver executorGuardTranslatingResolver(
      ObjectProvider<RejectionTranslator> translators,
      ObjectProvider<HandlerExceptionResolver> resolvers) {
    return new TranslatingResolver(translators.orderedStream().toList(), resolvers);
  }

  @Bean
  static ProblemResolver executorGuardProblemResolver(ExecutorGuardSettings settings) {
    WebProperties web = settings.global().web();
    return new ProblemResolver(HttpStatus.valueOf(web.rejectionStatus()), web.retryAfter());
  }
}
