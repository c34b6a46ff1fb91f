package io.github.executorguard.internal.boot.servlet;

import io.github.executorguard.internal.boot.servlet.AccessGate.Access;
import io.github.executorguard.internal.boot.servlet.AccessGate.RequestOverException;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpSession;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;

/**
 * The request as the whole application sees it. The inherited methods call a proxy, so that each of
 * them passes the gate, in any version of the servlet API. Servers need a real wrapper around it to
 * forward and include.
 */
final class GatedRequest extends HttpServletRequestWrapper {
  private static final Set<String> RESPONDING =
      Set.of("startAsync", "getAsyncContext", "changeSessionId", "authenticate", "upgrade");

  final Exchange exchange;
  private final AccessGate gate;
  private volatile HttpServletRequest target;
  private volatile boolean parametersParsed;
  private volatile @Nullable RequestSnapshot snapshot;
  private @Nullable BufferedReader reader;

  GatedRequest(HttpServletRequest target, Exchange exchange, AccessGate gate) {
    super(target);
    this.target = target;
    this.exchange = exchange;
    this.gate = gate;
    super.setRequest(
        (HttpServletRequest)
            Proxy.newProxyInstance(
                HttpServletRequest.class.getClassLoader(),
                new Class<?>[] {HttpServletRequest.class},
                (proxy, method, arguments) -> invoke(method, arguments)));
  }

  @SuppressWarnings("NullAway") // it does not follow a nullable type argument
  private @Nullable Object invoke(Method method, Object[] arguments) throws Throwable {
    String name = method.getName();
    Access access =
        RESPONDING.contains(name) || (name.equals("getSession") && arguments[0].equals(true))
            ? Access.RESPOND
            : Access.READ;
    try {
      return gate.<@Nullable Object, Throwable>pass(access, () -> read(method, arguments));
    } catch (RequestOverException over) {
      RequestSnapshot copy = snapshot;
      if (copy == null || access != Access.READ) {
        throw over;
      }
      return copy.answer(name, arguments);
    }
  }

  /** Copies enumerations and maps, which are views of buffers that the server reuses. */
  private @Nullable Object read(Method method, Object[] arguments) throws Throwable {
    Object result = AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
    if (method.getName().startsWith("getParameter")) {
      parametersParsed = true;
    }
    if (method.getReturnType() == Enumeration.class && result instanceof Enumeration<?> view) {
      return Collections.enumeration(Collections.list(view));
    } else if (method.getReturnType() == Map.class && result instanceof Map<?, ?> view) {
      return Collections.unmodifiableMap(new LinkedHashMap<>(view));
    }
    return result;
  }

  void takeSnapshot() {
    snapshot = new RequestSnapshot(target, parametersParsed);
  }

  @Override
  public ServletRequest getRequest() {
    return gate.pass(Access.READ, () -> target);
  }

  @Override
  public void setRequest(ServletRequest request) {
    target = (HttpServletRequest) request;
  }

  @Override
  public HttpSession getSession() {
    return getSession(true);
  }

  @Override
  public HttpSession getSession(boolean create) {
    HttpSession existing = super.getSession(false);
    return existing == null && create ? super.getSession(true) : existing;
  }

  /** Without arguments, the context would hand the server's own objects to a task. */
  @Override
  public AsyncContext startAsync() {
    return TaskRequest.current() == null ? super.startAsync() : startAsync(this, exchange.response);
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    return GatedStreams.input(gate.pass(Access.RECEIVE, super::getInputStream), gate);
  }

  @Override
  public BufferedReader getReader() throws IOException {
    BufferedReader servers = gate.pass(Access.RECEIVE, super::getReader);
    if (reader == null) {
      reader = GatedStreams.reader(servers, gate);
    }
    return reader;
  }
}
