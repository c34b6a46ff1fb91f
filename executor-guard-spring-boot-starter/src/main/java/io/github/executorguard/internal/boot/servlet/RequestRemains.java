package io.github.executorguard.internal.boot.servlet;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.LinkedCaseInsensitiveMap;

/**
 * A copy of what an abandoned task may still read of its request, as answers to the request's
 * methods. Attributes can be changed too, in the copy alone. Thread-safe.
 */
final class RequestRemains {
  /** The answer to a method that needs the real request. */
  static final Object GONE = new Object();

  private final Map<String, Function<@Nullable Object[], @Nullable Object>> answers =
      new HashMap<>();

  RequestRemains(HttpServletRequest request) {
    keep("getMethod", request::getMethod);
    keep("getScheme", request::getScheme);
    keep("getProtocol", request::getProtocol);
    keep("isSecure", request::isSecure);
    keep("getServerName", request::getServerName);
    keep("getServerPort", request::getServerPort);
    keep("getRemoteAddr", request::getRemoteAddr);
    keep("getRequestURI", request::getRequestURI);
    keep("getRequestURL", request::getRequestURL);
    keep("getContextPath", request::getContextPath);
    keep("getServletPath", request::getServletPath);
    keep("getPathInfo", request::getPathInfo);
    keep("getQueryString", request::getQueryString);
    keep("getContentType", request::getContentType);
    keep("getContentLength", request::getContentLength);
    keep("getContentLengthLong", request::getContentLengthLong);
    keep("getCharacterEncoding", request::getCharacterEncoding);
    keep("getLocale", request::getLocale);
    keep("getCookies", request::getCookies);
    keep("getUserPrincipal", request::getUserPrincipal);
    keep("getRemoteUser", request::getRemoteUser);
    keep("getServletContext", request::getServletContext);
    attempt("the attributes", () -> keepAttributes(request));
    attempt("the headers", () -> keepHeaders(request));
    attempt("the parameters", () -> keepParameters(request));
    attempt("the session", () -> keepSession(request));
  }

  synchronized @Nullable Object answer(String method, @Nullable Object[] arguments) {
    return answers.getOrDefault(method, unused -> GONE).apply(arguments);
  }

  private void keep(String method, Supplier<@Nullable Object> getter) {
    attempt(
        method,
        () -> {
          Object value = getter.get();
          answers.put(method, unused -> value);
        });
  }

  private void keepAttributes(HttpServletRequest request) {
    Map<String, Object> attributes = new LinkedHashMap<>();
    for (String name : Collections.list(request.getAttributeNames())) {
      attributes.put(name, request.getAttribute(name));
    }
    answers.put("getAttribute", args -> attributes.get(name(args)));
    answers.put(
        "getAttributeNames", args -> Collections.enumeration(List.copyOf(attributes.keySet())));
    answers.put("setAttribute", args -> attributes.compute(name(args), (name, old) -> args[1]));
    answers.put("removeAttribute", args -> attributes.remove(name(args)));
  }

  private void keepHeaders(HttpServletRequest request) {
    Map<String, List<String>> headers = new LinkedCaseInsensitiveMap<>();
    for (String name : Collections.list(request.getHeaderNames())) {
      attempt("a header", () -> headers.put(name, Collections.list(request.getHeaders(name))));
    }
    answers.put("getHeaderNames", args -> Collections.enumeration(headers.keySet()));
    answers.put(
        "getHeaders", args -> Collections.enumeration(headers.getOrDefault(name(args), List.of())));
    answers.put(
        "getHeader",
        args -> headers.getOrDefault(name(args), List.of()).stream().findFirst().orElse(null));
  }

  private void keepParameters(HttpServletRequest request) {
    Map<String, String[]> parameters = new LinkedHashMap<>(request.getParameterMap());
    answers.put("getParameterMap", args -> Collections.unmodifiableMap(parameters));
    answers.put("getParameterNames", args -> Collections.enumeration(parameters.keySet()));
    answers.put("getParameterValues", args -> parameters.get(name(args)));
    answers.put(
        "getParameter",
        args -> {
          String[] values = parameters.get(name(args));
          return values == null || values.length == 0 ? null : values[0];
        });
  }

  /** A session outlives its requests, but a new one would need the response for its cookie. */
  private void keepSession(HttpServletRequest request) {
    Object session = request.getSession(false);
    answers.put(
        "getSession",
        args ->
            session != null || (args.length == 1 && Boolean.FALSE.equals(args[0]))
                ? session
                : GONE);
  }

  private static String name(@Nullable Object[] arguments) {
    return String.valueOf(arguments[0]);
  }

  /** What cannot be copied stays unreadable. The caller is to see its timeout, and not this. */
  private static void attempt(String what, Runnable copying) {
    try {
      copying.run();
    } catch (RuntimeException e) {
      LogFactory.getLog(RequestRemains.class).debug("Could not keep " + what + " of a request", e);
    }
  }
}
