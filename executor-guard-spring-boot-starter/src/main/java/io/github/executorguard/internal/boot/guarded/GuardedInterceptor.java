package io.github.executorguard.internal.boot.guarded;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.Guarded;
import io.github.executorguard.internal.boot.guarded.GuardedCall.CallTarget;
import io.github.executorguard.internal.keys.KeyExpressions;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Runs a guarded method on its pool. Thread-safe. */
final class GuardedInterceptor implements MethodInterceptor {
  private final ConfigurableListableBeanFactory beans;
  private final KeyExpressions keys;
  private final Map<MethodClassKey, Optional<CallTarget>> targets = new ConcurrentHashMap<>();

  GuardedInterceptor(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    this.keys = new KeyExpressions(beans);
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    Optional<CallTarget> onPool = target(invocation);
    if (onPool.isEmpty()) {
      return invocation.proceed();
    }
    CallTarget target = onPool.get().withKey(keys.keyOf(invocation));
    return switch (target.kind()) {
      case VALUE -> callAndWait(target, invocation);
      case FUTURE ->
          GuardedCall.runsInPlace(target)
              ? invocation.proceed()
              : new GuardedCall(target, invocation).callAsync(future -> future);
      case MONO -> GuardedMonos.guard(target, invocation);
    };
  }

  private static @Nullable Object callAndWait(CallTarget target, MethodInvocation invocation)
      throws Exception {
    GuardedCall call = new GuardedCall(target, invocation);
    try {
      return call.call();
    } catch (InterruptedException e) {
      throw call.threw(e) ? e : interrupted(e, target, invocation.getMethod());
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

  private Optional<CallTarget> target(MethodInvocation invocation) {
    Method method = invocation.getMethod();
    Class<?> type = ClassUtils.getUserClass(requireNonNull(invocation.getThis()));
    MethodClassKey key = new MethodClassKey(method, type);
    Optional<CallTarget> target = targets.get(key);
    if (target == null) {
      // Not in computeIfAbsent: creating a lazy pool may call another guarded method.
      Guarded guarded = requireNonNull(GuardedMethods.find(method, type));
      String task = GuardedMethods.name(method, type);
      target =
          Optional.ofNullable(GuardedMethods.pool(beans, guarded, task))
              .map(pool ->
                  new CallTarget(
                      pool,
                      task,
                      null,
                      GuardedMethods.isHandler(AopUtils.getMostSpecificMethod(method, type)),
                      ReturnKind.of(method, type),
                      ReturnKind.isUndeclared(method, type)));
      targets.put(key, target);
    }
    return target;
  }
}
