package io.github.executorguard.internal.boot.actuator;

import static org.springframework.web.context.request.RequestAttributes.SCOPE_REQUEST;

import io.github.executorguard.internal.boot.actuator.ConsolePage.CsrfHeader;
import io.github.executorguard.internal.boot.actuator.ConsolePage.Requester;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** Adds the console to the endpoint in a servlet application. */
@EndpointWebExtension(endpoint = ExecutorGuardEndpoint.class)
final class ServletConsoleExtension {
  /** Spelt out, since the class is optional. */
  private static final String TOKEN_ATTRIBUTE = "org.springframework.security.web.csrf.CsrfToken";

  private final ConsolePage page;

  ServletConsoleExtension(ConsolePage page) {
    this.page = page;
  }

  @ReadOperation(produces = "text/html")
  public WebEndpointResponse<Object> console(Requester requester) {
    return page.answer(requester, page.needsToken(requester) ? csrfHeader() : CsrfHeader.NONE);
  }

  private static CsrfHeader csrfHeader() {
    RequestAttributes request = RequestContextHolder.getRequestAttributes();
    Object attribute =
        request == null ? null : request.getAttribute(TOKEN_ATTRIBUTE, SCOPE_REQUEST);
    if (attribute == null) {
      return CsrfHeader.NONE;
    }
    CsrfToken token = (CsrfToken) attribute;
    return new CsrfHeader(token.getHeaderName(), token.getToken());
  }
}
