package io.github.executorguard.internal.execution;

import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.keys.KeyExpressions;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** The advice on either side of Spring's {@code @Async} interceptor. */
public final class AsyncInterceptors {
  private AsyncInterceptors() {}

  /** Runs on the caller's thread, and leaves the call for the pool to claim. */
  public static final class OnCaller implements MethodInterceptor {
    private final Map<Method, String> names = new ConcurrentHashMap<>();
    private final KeyExpressions keys;

    public OnCaller(KeyExpressions keys) {
      this.keys = keys;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
      Method method = invocation.getMethod();
      String name = names.get(method);
      if (name == null) {
        Object target = invocation.getThis();
        name = target == null ? method.getName() : TaskNames.of(target, method);
        names.put(method, name);
      }
      AsyncCall.setPending(new AsyncCall(name, keys.keyOf(invocation), invocation));
      try {
        return invocation.proceed();
      } finally {
        AsyncCall.setPending(null);
      }
    }
  }

  /** Runs on the worker, and sees the exception of a void method before Spring swallows it. */
  public static final class OnWorker implements MethodInterceptor {
    @Override
    @SuppressWarnings("ReferenceEquality") // one invocation object passes through the whole chain
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
      // Another executor may be running this on the caller's thread, with the call unclaimed.
      AsyncCall.setPending(null);
      try {
        return invocation.proceed();
      } catch (Throwable failure) {
        Worker worker = Worker.current();
        Task pooled = worker == null ? null : worker.task();
        for (Task running : Arrays.asList(pooled, SynchronousRunner.currentTask())) {
          if (running instanceof SubmittedTask task && task.asyncCall() == invocation) {
            task.onAsyncFailure(failure);
          }
        }
        throw failure;
      }
    }
  }
}
