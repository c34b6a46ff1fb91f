package io.github.executorguard.internal.boot.guarded;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.servlet.LentRequest;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Runs a guarded method on its pool while the caller waits. Thread-safe. */
final class GuardedInterceptor implements MethodInterceptor {
  private static final boolean SERVLETS =
      isPresent("jakarta.servlet.http.HttpServletRequest")
          && isPresent("org.springframework.web.context.request.RequestContextHolder");

  private record CallTarget(GuardedExecutor pool, String task, boolean handler) {}

  private final ConfigurableListableBeanFactory beans;
  private final Map<MethodClassKey, CallTarget> targets = new ConcurrentHashMap<>();

  GuardedInterceptor(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // identity shows whether the method threw it
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    CallTarget target = target(invocation);
    // A copy, since an abandoned task may still be running when outer advice tries again.
    MethodInvocation copy = ((ProxyMethodInvocation) invocation).invocableClone();
    LentRequest request =
        SERVLETS ? LentRequest.forCall(target.task(), target.handler(), copy) : null;
    GuardedCall task = new GuardedCall(copy, request);
    try {
      return target.pool().call(target.task(), task);
    } catch (InterruptedException e) {
      throw e == task.thrown ? e : interrupted(e, target, invocation.getMethod());
    } finally {
      if (request != null) {
        request.takeBack();
      }
    }
  }

  private static Exception interrupted(
      InterruptedException cause, CallTarget target, Method method) {
    Thread.currentThread().interrupt();
    if (ReflectionUtils.declaresException(method, InterruptedException.class)) {
      return cause;
    }
    CancellationException cancelled =
        new CancellationException(
            "%s was cancelled: its caller was interrupted while waiting for pool '%s'."
                .formatted(target.task(), target.pool().profile().name()));
    cancelled.initCause(cause);
    return cancelled;
  }

  private CallTarget target(MethodInvocation invocation) {
    Method method = invocation.getMethod();
    Class<?> type = ClassUtils.getUserClass(requireNonNull(invocation.getThis()));
    MethodClassKey key = new MethodClassKey(method, type);
    CallTarget target = targets.get(key);
    if (target == null) {
      // Not in computeIfAbsent: creating a lazy pool may call another guarded method.
      Guarded guarded = requireNonNull(GuardedMethods.find(method, type));
      String task = GuardedMethods.name(method, type);
      target =
          new CallTarget(
              GuardedMethods.pool(beans, guarded, task), task, GuardedMethods.isHandler(method));
      targets.put(key, target);
    }
    return target;
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, GuardedInterceptor.class.getClassLoader());
  }

  private static final class GuardedCall implements Callable<@Nullable Object> {
    private final MethodInvocation invocation;
    private final @Nullable LentRequest request;
    private volatile @Nullable Throwable thrown;

    GuardedCall(MethodInvocation invocation, @Nullable LentRequest request) {
      this.invocation = invocation;
      this.request = request;
    }

    @Override
    public @Nullable Object call() throws Exception {
      try {
        return request == null ? invocation.proceed() : request.proceed();
      } catch (Throwable e) {
        thrown = e;
        ReflectionUtils.rethrowException(e);
        throw new AssertionError(e);
      }
    }
  }
}
