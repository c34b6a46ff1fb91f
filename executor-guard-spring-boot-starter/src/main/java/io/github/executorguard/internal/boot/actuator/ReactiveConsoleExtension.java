package io.github.executorguard.internal.boot.actuator;

import io.github.executorguard.internal.boot.actuator.ConsolePage.CsrfHeader;
import io.github.executorguard.internal.boot.actuator.ConsolePage.Requester;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/** Adds the console to the endpoint in a WebFlux application. */
@EndpointWebExtension(endpoint = ExecutorGuardEndpoint.class)
final class ReactiveConsoleExtension {
  /** Spelt out, since the class is optional. For that reason no signature here names it either. */
  private static final String TOKEN_ATTRIBUTE =
      "org.springframework.security.web.server.csrf.CsrfToken";

  private final ConsolePage page;

  ReactiveConsoleExtension(ConsolePage page) {
    this.page = page;
  }

  @ReadOperation(produces = "text/html")
  public Mono<WebEndpointResponse<Object>> console(Requester requester) {
    return Mono.deferContextual(
            context -> page.needsToken(requester) ? csrfHeader(context) : Mono.empty())
        .defaultIfEmpty(CsrfHeader.NONE)
        .publishOn(Schedulers.boundedElastic()) // the answer reads a file
        .map(csrf -> page.answer(requester, csrf));
  }

  /** Spring Security's filter chain puts the exchange in the context. */
  private static Mono<CsrfHeader> csrfHeader(ContextView context) {
    return context
        .<ServerWebExchange>getOrEmpty(ServerWebExchange.class)
        .map(exchange -> exchange.<Mono<Object>>getAttribute(TOKEN_ATTRIBUTE))
        .orElse(Mono.empty())
        .map(attribute -> {
          CsrfToken token = (CsrfToken) attribute;
          return new CsrfHeader(token.getHeaderName(), token.getToken());
        });
  }
}
