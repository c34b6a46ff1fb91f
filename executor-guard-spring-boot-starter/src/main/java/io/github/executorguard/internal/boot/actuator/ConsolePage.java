package io.github.executorguard.internal.boot.actuator;

import static org.springframework.web.util.HtmlUtils.htmlEscape;

import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.ApiVersion;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.Producible;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.util.MimeType;

/** The endpoint's answer to a request that accepts HTML. */
final class ConsolePage {
  /**
   * Who asks, by the Accept header: Actuator picks the last constant that matches. As an
   * operation's parameter, it also keeps the page and its CSRF token out of the endpoint's cache.
   */
  enum Requester implements Producible<Requester> {
    PROGRAM("application/json"),
    BROWSER("text/html"),
    /**
     * Unless told otherwise, an older JDK's {@code HttpURLConnection} asks for HTML and then GIF.
     */
    URL_CONNECTION("image/gif");

    private final String accepts;

    Requester(String accepts) {
      this.accepts = accepts;
    }

    @Override
    public MimeType getProducedMimeType() {
      return MimeType.valueOf(accepts);
    }

    @Override
    public boolean isDefault() {
      return this == PROGRAM;
    }
  }

  /** The header that a write must carry to pass Spring Security's CSRF protection. */
  record CsrfHeader(String name, String value) {
    static final CsrfHeader NONE = new CsrfHeader("", "");
  }

  private final ExecutorGuardEndpoint endpoint;
  private final EndpointAccessResolver access;

  ConsolePage(ExecutorGuardEndpoint endpoint, EndpointAccessResolver access) {
    this.endpoint = endpoint;
    this.access = access;
  }

  /** Reading a token can start a session, so it is read only for a page that can write. */
  boolean needsToken(Requester requester) {
    return requester == Requester.BROWSER && isWritable();
  }

  WebEndpointResponse<Object> answer(Requester requester, CsrfHeader csrf) {
    if (requester != Requester.BROWSER) {
      return new WebEndpointResponse<>(endpoint.describeAll(), ApiVersion.V3);
    }
    String attributes =
        "data-writable=\"%s\" data-csrf-header=\"%s\" data-csrf-token=\"%s\""
            .formatted(isWritable(), htmlEscape(csrf.name()), htmlEscape(csrf.value()));
    return ConsoleFiles.respond(
        ConsoleFiles.read("console.html").replace("<body>", "<body " + attributes + ">"), "html");
  }

  private boolean isWritable() {
    return access.accessFor(EndpointId.of(ExecutorGuardEndpoint.ID), Access.READ_ONLY)
        == Access.UNRESTRICTED;
  }
}
