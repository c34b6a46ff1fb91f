package io.github.executorguard.internal.boot.servlet;

import io.github.executorguard.internal.boot.servlet.AccessGate.Access;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.util.LinkedCaseInsensitiveMap;

/** The response, built as {@link GatedRequest} is. It can undo what a task did to it. */
final class GatedResponse extends HttpServletResponseWrapper {
  private final AccessGate gate;

  /** The headers that were changed off the request's thread, with the values they had before. */
  private final Map<String, List<String>> replaced =
      new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);

  private volatile HttpServletResponse target;

  /** The target outside a task. Tomcat swaps the target for the length of an include. */
  private volatile HttpServletResponse callersTarget;

  private volatile boolean errorSent;

  @SuppressWarnings("NullAway") // it does not follow a nullable type argument
  GatedResponse(HttpServletResponse target, AccessGate gate) {
    super(target);
    this.target = target;
    this.callersTarget = target;
    this.gate = gate;
    super.setResponse(
        (HttpServletResponse)
            Proxy.newProxyInstance(
                HttpServletResponse.class.getClassLoader(),
                new Class<?>[] {HttpServletResponse.class},
                (proxy, method, arguments) ->
                    gate.<@Nullable Object, Throwable>pass(
                        accessFor(method.getName()), () -> invoke(method, arguments))));
  }

  /** The server's listeners read the status on threads of their own. */
  private static Access accessFor(String method) {
    boolean reads = method.startsWith("get") || method.startsWith("is");
    return reads && TaskRequest.current() == null ? Access.READ : Access.RESPOND;
  }

  private @Nullable Object invoke(Method method, Object[] arguments) throws Throwable {
    String name = method.getName();
    boolean sends = method.getExceptionTypes().length > 0;
    if (sends) {
      gate.requireIntactResponse();
    }
    if (sends || method.getReturnType() == void.class) {
      TaskRequest.noteResponseChange();
    }
    if (name.equals("sendError")) {
      errorSent = true;
    } else if (name.endsWith("Header")
        && method.getReturnType() == void.class
        && !Exchange.isOnRequestThread()
        && arguments[0] instanceof String header) {
      replaced.putIfAbsent(header, List.copyOf(target.getHeaders(header)));
    }
    return AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
  }

  /** Returns whether the server has yet to write the answer, as its error page. */
  boolean isErrorSent() {
    return errorSent;
  }

  /** Makes the changes so far permanent. */
  void keepChanges() {
    replaced.clear();
  }

  /** Discards a task's status, headers and body, also from the wrappers up to {@code outermost}. */
  void undoChanges(HttpServletResponse outermost) {
    target = callersTarget;
    Map<String, List<String>> headers = new LinkedCaseInsensitiveMap<>();
    target.getHeaderNames().forEach(name -> headers.put(name, List.copyOf(getHeaders(name))));
    // A session that the task began or renamed stays so, and the client needs its cookie.
    replaced.remove(HttpHeaders.SET_COOKIE);
    headers.putAll(replaced);
    List.of(HttpHeaders.CONTENT_TYPE, HttpHeaders.CONTENT_LENGTH, HttpHeaders.CONTENT_LANGUAGE)
        .forEach(headers::remove);
    outermost.reset();
    headers.forEach((name, values) -> {
      values.stream().limit(1).forEach(value -> target.setHeader(name, value));
      values.stream().skip(1).forEach(value -> target.addHeader(name, value));
    });
  }

  @Override
  public ServletResponse getResponse() {
    return gate.pass(accessFor("getResponse"), () -> target);
  }

  @Override
  public void setResponse(ServletResponse response) {
    target = gate.pass(accessFor("getResponse"), () -> (HttpServletResponse) response);
    if (TaskRequest.current() == null) {
      callersTarget = target;
    }
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    return GatedStreams.output(gate.pass(Access.RESPOND, super::getOutputStream), gate);
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    return GatedStreams.writer(gate.pass(Access.RESPOND, super::getWriter), gate);
  }
}
