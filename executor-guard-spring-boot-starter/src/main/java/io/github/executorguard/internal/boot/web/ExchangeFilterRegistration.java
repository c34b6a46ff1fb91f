package io.github.executorguard.internal.boot.web;

import io.github.executorguard.internal.boot.guarded.GuardedVerifier;
import io.github.executorguard.internal.boot.servlet.Exchange;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.core.PriorityOrdered;

/**
 * Puts {@link Exchange} ahead of all other filters, so that none of them sees the server's own
 * request. It does nothing in an application that has no guarded bean.
 */
public final class ExchangeFilterRegistration extends FilterRegistrationBean<Filter>
    implements PriorityOrdered {
  ExchangeFilterRegistration(ApplicationContext context) {
    List<GuardedVerifier> verifiers = new ArrayList<>();
    for (ApplicationContext level = context; level != null; level = level.getParent()) {
      verifiers.addAll(level.getBeansOfType(GuardedVerifier.class, false, false).values());
    }
    setName("executorGuardFilter");
    setOrder(HIGHEST_PRECEDENCE);
    setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
    setFilter((request, response, chain) -> {
      if (verifiers.stream().anyMatch(GuardedVerifier::hasGuardedBeans)) {
        Exchange.filter(request, response, chain);
      } else {
        chain.doFilter(request, response);
      }
    });
  }
}
