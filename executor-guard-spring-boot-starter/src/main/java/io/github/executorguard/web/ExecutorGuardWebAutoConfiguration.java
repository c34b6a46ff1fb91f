package io.github.executorguard.web;

import io.github.executorguard.internal.boot.web.ExchangeFilterRegistration;
import io.github.executorguard.internal.boot.web.MvcConfiguration;
import io.github.executorguard.internal.boot.web.ServerConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Import;

/** Fits pools to a servlet application. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Import({ServerConfiguration.class, MvcConfiguration.class, ExchangeFilterRegistration.class})
public final class ExecutorGuardWebAutoConfiguration {}
