package io.github.executorguard.internal.boot.servlet;

import io.github.executorguard.internal.boot.servlet.AccessGate.RequestOverException;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.CollectionUtils;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.ReflectionUtils;

/** What a task can still read once the server has taken its request back. Thread-safe. */
final class RequestSnapshot {
  /** The getters that return plain values and wait for nothing. */
  private static final Pattern GETTER =
      Pattern.compile(
          "isSecure|get(Method|Scheme|Protocol|Server.*|Remote(Addr|Port|User)|RequestUR.|.*Path"
              + "|PathInfo|QueryString|Content.*|CharacterEncoding|Locale|Cookies|UserPrincipal"
              + "|ServletContext|DispatcherType)");

  private static final List<Method> GETTERS =
      Stream.of(HttpServletRequest.class.getMethods())
          .filter(method -> method.getParameterCount() == 0)
          .filter(method -> GETTER.matcher(method.getName()).matches())
          .toList();

  private final Map<String, @Nullable Object> values = new HashMap<>();
  private final Map<String, Object> attributes = new HashMap<>();
  private final Map<String, List<String>> headers = new LinkedCaseInsensitiveMap<>();
  private final List<Locale> locales = new ArrayList<>();
  private @Nullable Map<String, String[]> parameters;

  RequestSnapshot(HttpServletRequest request, boolean parametersParsed) {
    try {
      for (String name : Collections.list(request.getHeaderNames())) {
        headers.put(name, Collections.list(request.getHeaders(name)));
      }
      for (String name : Collections.list(request.getAttributeNames())) {
        attributes.put(name, request.getAttribute(name));
      }
      GETTERS.forEach(get -> values.put(get.getName(), ReflectionUtils.invokeMethod(get, request)));
      locales.addAll(Collections.list(request.getLocales()));
      values.put("getSession", request.getSession(false));
      // Parsing a form would wait for the client.
      if (parametersParsed
          || !header(HttpHeaders.CONTENT_TYPE).toString().matches("(?i).*form.*")) {
        parameters = Map.copyOf(request.getParameterMap());
      }
    } catch (RuntimeException e) {
      LogFactory.getLog(RequestSnapshot.class).debug("Part of a request could not be copied", e);
    }
  }

  synchronized @Nullable Object answer(String method, Object @Nullable [] arguments) {
    String name = arguments == null ? "" : String.valueOf(arguments[0]);
    return switch (method) {
      case "getHeader" -> CollectionUtils.firstElement(header(name));
      case "getHeaders" -> Collections.enumeration(header(name));
      case "getIntHeader" ->
          header(name).isEmpty() ? -1 : Integer.parseInt(header(name).getFirst());
      case "getDateHeader" -> dateHeader(name);
      case "getLocales" -> Collections.enumeration(locales);
      case "getHeaderNames" -> Collections.enumeration(headers.keySet());
      case "getAttribute" -> attributes.get(name);
      case "getAttributeNames" -> Collections.enumeration(List.copyOf(attributes.keySet()));
      case "setAttribute", "removeAttribute" ->
          attributes.compute(
              name, (key, old) -> arguments != null && arguments.length > 1 ? arguments[1] : null);
      case "getParameter" -> parameters().containsKey(name) ? parameters().get(name)[0] : null;
      case "getParameterValues" -> parameters().get(name);
      case "getParameterNames" -> Collections.enumeration(parameters().keySet());
      case "getParameterMap" -> parameters();
      default -> {
        if (!values.containsKey(method)) {
          throw new RequestOverException();
        }
        yield values.get(method);
      }
    };
  }

  private List<String> header(String name) {
    return headers.getOrDefault(name, List.of());
  }

  private long dateHeader(String name) {
    HttpHeaders parser = new HttpHeaders();
    header(name).forEach(value -> parser.add(name, value));
    return parser.getFirstDate(name);
  }

  private Map<String, String[]> parameters() {
    if (parameters == null) {
      throw new RequestOverException();
    }
    return parameters;
  }
}
