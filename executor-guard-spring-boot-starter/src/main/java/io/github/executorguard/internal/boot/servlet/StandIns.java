package io.github.executorguard.internal.boot.servlet;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.PushBuilder;
import java.io.BufferedReader;
import java.io.PrintWriter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.request.ServletWebRequest;

/**
 * Makes the objects that a task gets in place of the server's own. Each passes calls on while the
 * {@link Lease} holds, and hands out only copies and further stand-ins. Thread-safe.
 *
 * <p>They are proxies and not the servlet API's wrappers, which give away what they wrap, and would
 * pass on unchecked any method that a later version of the API adds.
 */
final class StandIns {
  private static final ClassValue<Class<?>[]> PUBLIC_INTERFACES =
      new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
          return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
              .filter(face -> Modifier.isPublic(face.getModifiers()))
              .toArray(Class<?>[]::new);
        }
      };

  private final Lease lease;
  private final boolean ownsResponse;
  private final IdentityHashMap<Object, Object> made = new IdentityHashMap<>(4);
  private final List<Relay> relays = new ArrayList<>();
  private @Nullable ResponseRollback rollback;

  /**
   * Creates the stand-ins of one call.
   *
   * @param ownsResponse whether the task is the request's handler; any other caller may have begun
   *     a response that it means to finish
   */
  StandIns(Lease lease, boolean ownsResponse) {
    this.ownsResponse = ownsResponse;
    this.lease = lease;
  }

  /** Returns a stand-in of the wanted type, or the value itself if it is not the server's. */
  synchronized @Nullable Object of(@Nullable Object value, Class<?> wanted) {
    if (value == null) {
      return null;
    }
    Object standIn = made.get(value);
    if (!wanted.isInstance(standIn)) {
      standIn = make(value, wanted);
      if (!wanted.isInstance(standIn)) {
        return value;
      }
      made.put(value, standIn);
      made.put(standIn, standIn);
    }
    return standIn;
  }

  @SuppressWarnings("deprecation") // PushBuilder, from Servlet 6.1 on
  private @Nullable Object make(Object value, Class<?> wanted) {
    if (value instanceof ServletRequest
        || value instanceof ServletResponse
        || value instanceof AsyncContext
        || value instanceof PushBuilder) {
      return proxy(value, wanted);
    } else if (value instanceof ServletWebRequest web) {
      return new ServletWebRequest(
          (HttpServletRequest) requireNonNull(of(web.getRequest(), HttpServletRequest.class)),
          (HttpServletResponse) of(web.getResponse(), HttpServletResponse.class));
    } else if (value instanceof ServletInputStream in) {
      return new LentStreams.Input(in, lease);
    } else if (value instanceof ServletOutputStream out) {
      return new LentStreams.Output(out, lease);
    } else if (value instanceof BufferedReader reader) {
      return new LentStreams.TextInput(reader, lease);
    } else if (value instanceof PrintWriter writer) {
      return new LentStreams.TextOutput(writer, lease);
    }
    return null;
  }

  private Object proxy(Object target, Class<?> wanted) {
    Relay relay = new Relay(target);
    relays.add(relay);
    Class<?> type = target.getClass();
    if (wanted.isInterface() || wanted == Object.class) {
      return Proxy.newProxyInstance(type.getClassLoader(), PUBLIC_INTERFACES.get(type), relay);
    }
    ProxyFactory subclass = new ProxyFactory();
    subclass.setTargetClass(wanted);
    subclass.setProxyTargetClass(true);
    subclass.setOpaque(true);
    subclass.addAdvice(
        (MethodInterceptor) call -> relay.pass(call.getMethod(), call.getArguments()));
    return subclass.getProxy(type.getClassLoader());
  }

  /** Keeps what the task may still read, and undoes its half-made response. */
  synchronized void detach() {
    for (Relay relay : relays) {
      if (relay.target instanceof HttpServletRequest request) {
        relay.remains = new RequestRemains(request);
      }
    }
    if (rollback != null) {
      rollback.run();
    }
  }

  private synchronized void beforeTouching(HttpServletResponse response) {
    if (ownsResponse && rollback == null) {
      rollback = new ResponseRollback(response);
    }
  }

  private final class Relay implements InvocationHandler {
    private final Object target;
    private volatile @Nullable RequestRemains remains;

    Relay(Object target) {
      this.target = target;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // a request is equal only to itself
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
        throws Throwable {
      @Nullable Object[] arguments = given == null ? new Object[0] : given;
      if (ReflectionUtils.isEqualsMethod(method)) {
        return proxy == arguments[0];
      } else if (ReflectionUtils.isHashCodeMethod(method)) {
        return System.identityHashCode(proxy);
      }
      return pass(method, arguments);
    }

    @SuppressWarnings("NullAway") // it does not follow a nullable type argument
    @Nullable Object pass(Method method, @Nullable Object[] arguments) throws Throwable {
      if (ReflectionUtils.isToStringMethod(method)) {
        return "Lent " + target.getClass().getName();
      }
      return lease.<@Nullable Object, Throwable>either(
          () -> live(method, arguments), () -> late(method, arguments));
    }

    private @Nullable Object live(Method method, @Nullable Object[] arguments) throws Throwable {
      if (target instanceof HttpServletResponse response) {
        beforeTouching(response);
      }
      Object result = AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
      // Tomcat's enumerations and maps are views of buffers that it reuses.
      if (method.getReturnType() == Enumeration.class && result instanceof Enumeration<?> view) {
        return Collections.enumeration(Collections.list(view));
      } else if (method.getReturnType() == Map.class && result instanceof Map<?, ?> view) {
        return Collections.unmodifiableMap(new LinkedHashMap<>(view));
      }
      return of(result, method.getReturnType());
    }

    private @Nullable Object late(Method method, @Nullable Object[] arguments) {
      RequestRemains kept = remains;
      Object answer = kept == null ? RequestRemains.GONE : kept.answer(method.getName(), arguments);
      if (RequestRemains.GONE.equals(answer)) {
        throw lease.refusal(method.getDeclaringClass().getSimpleName() + "." + method.getName());
      }
      return of(answer, method.getReturnType());
    }
  }
}
