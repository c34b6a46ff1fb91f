package io.github.executorguard.internal.execution;

import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * The {@code @Async} call that this thread is about to submit. Spring gives a pool only a lambda,
 * so {@link AsyncInterceptors} leaves the call here for the pool to claim.
 */
public record AsyncCall(String name, @Nullable String key, MethodInvocation invocation) {
  private static final ThreadLocal<@Nullable AsyncCall> PENDING = new ThreadLocal<>();

  boolean isVoid() {
    return invocation.getMethod().getReturnType() == void.class;
  }

  static void setPending(@Nullable AsyncCall call) {
    PENDING.set(call);
  }

  static @Nullable AsyncCall claim() {
    AsyncCall call = PENDING.get();
    if (call != null) {
      PENDING.set(null);
    }
    return call;
  }
}
