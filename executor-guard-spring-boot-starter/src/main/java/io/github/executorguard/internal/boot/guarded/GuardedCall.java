package io.github.executorguard.internal.boot.guarded;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolTimeoutException;
import io.github.executorguard.internal.boot.servlet.TaskRequest;
import io.github.executorguard.internal.execution.TaskSubmitter;
import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.http.HttpEntity;
import org.springframework.util.ReflectionUtils;

/** One run of a guarded method on its pool, with its caller's request. */
@SuppressWarnings("ReferenceEquality") // identity shows whose exception or pool it is
final class GuardedCall {
  private static final boolean SERVLETS =
      ReturnKind.isPresent("jakarta.servlet.http.HttpServletRequest")
          && ReturnKind.isPresent("org.springframework.web.context.request.RequestContextHolder");

  private static final boolean MVC =
      ReturnKind.isPresent("org.springframework.web.servlet.DispatcherServlet");

  private static final ThreadLocal<CallTarget> CURRENT = new ThreadLocal<>();

  /**
   * What is known of a guarded method before it runs.
   *
   * @param key one call's {@code @TaskKey}, or null if the task's name stands for it
   */
  record CallTarget(
      GuardedExecutor pool,
      String task,
      @Nullable String key,
      boolean handler,
      ReturnKind kind,
      boolean undeclaredResult) {

    CallTarget withKey(@Nullable String key) {
      return key == null ? this : new CallTarget(pool, task, key, handler, kind, undeclaredResult);
    }

    /** A call nested in one of its pool runs in place, unless it would overtake its key's tasks. */
    boolean runsInside(@Nullable CallTarget outer) {
      return outer != null
          && outer.pool == pool
          && (!pool.profile().ordered()
              || requireNonNullElse(key, task).equals(requireNonNullElse(outer.key, outer.task)));
    }
  }

  private final CallTarget target;
  private final MethodInvocation invocation;
  private final @Nullable TaskRequest request;

  /** Completes when the method's future is to be cancelled, even if it swallowed the interrupt. */
  private final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();

  private volatile @Nullable Throwable thrown;

  GuardedCall(CallTarget target, MethodInvocation invocation) {
    this.target = target;
    this.invocation = copy(invocation);
    boolean waits = target.kind() == ReturnKind.VALUE;
    // On a synchronous pool, a handler must not wait for its own thread to leave the servlet.
    boolean sharesRequest = SERVLETS && (waits || !submitter().isSynchronous());
    this.request = sharesRequest ? TaskRequest.of(this.invocation, target.handler(), waits) : null;
  }

  /** An abandoned task may still be running when outer advice, or a subscriber, tries again. */
  static MethodInvocation copy(MethodInvocation invocation) {
    return ((ProxyMethodInvocation) invocation).invocableClone();
  }

  /** Returns whether the call belongs to the guarded method that this thread is running. */
  static boolean runsInPlace(CallTarget target) {
    return target.runsInside(CURRENT.get());
  }

  /** Runs the method while the caller waits. */
  @Nullable Object call() throws Exception {
    return call(() -> covered(proceed()));
  }

  /** Runs other work of the method while the caller waits. */
  @Nullable Object call(Callable<@Nullable Object> work) throws Exception {
    Throwable failure = null;
    try {
      Callable<@Nullable Object> body = () -> run(work);
      return target.key() == null
          ? target.pool().call(target.task(), body)
          : submitter().call(target.task(), target.key(), body);
    } catch (Throwable e) {
      failure = e;
      throw e;
    } finally {
      finish(failure);
    }
  }

  /**
   * Runs the method and has the worker wait for its result, so that the pool's bounds, timeout and
   * counts cover all of the work. A rejection comes in the future.
   *
   * @param toFuture starts what the method returned
   */
  CompletableFuture<@Nullable Object> callAsync(UnaryOperator<@Nullable Object> toFuture) {
    CompletableFuture<@Nullable Object> task;
    try {
      if (submitter().isSynchronous()) {
        return relay(startInCaller(toFuture));
      }
      Callable<@Nullable Object> body = () -> run(() -> covered(await(toFuture.apply(proceed()))));
      task =
          target.key() == null
              ? target.pool().callAsync(target.task(), body)
              : submitter().callAsync(target.task(), target.key(), body);
    } catch (RuntimeException e) {
      task = CompletableFuture.failedFuture(e);
    }
    return relay(task);
  }

  /** The task ends when the method returns, since only its caller may be able to end its work. */
  private CompletableFuture<@Nullable Object> startInCaller(
      UnaryOperator<@Nullable Object> toFuture) {
    Callable<CompletableFuture<?>> start =
        () -> {
          Object result = toFuture.apply(proceed());
          CompletableFuture<?> future =
              result instanceof CompletionStage<?> stage ? stage.toCompletableFuture() : null;
          if (future == null || future.isDone()) {
            return CompletableFuture.completedFuture(await(result));
          }
          var _ = stopped.thenRun(() -> future.cancel(true));
          return future;
        };
    return submitter()
        .callAsync(target.task(), target.key(), () -> requireNonNull(run(start::call)))
        .thenCompose(future -> ((CompletableFuture<?>) future).thenApply(this::covered));
  }

  private TaskSubmitter submitter() {
    return ThreadPoolExecutorView.engineOf(target.pool()).submitter();
  }

  /** The caller hears of the outcome only once the request has. Its cancellation goes back. */
  @SuppressWarnings("FutureReturnValueIgnored") // the outcome is in the result
  private CompletableFuture<@Nullable Object> relay(CompletableFuture<@Nullable Object> task) {
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    task.whenComplete((value, wrapped) -> {
      Throwable failure =
          wrapped instanceof CompletionException && !threw(wrapped) ? wrapped.getCause() : wrapped;
      try {
        finish(failure);
      } finally {
        if (failure == null) {
          result.complete(value);
        } else {
          result.completeExceptionally(failure);
          if (!(failure instanceof PoolTimeoutException)
              || target.pool().profile().interruptOnTimeout()) {
            stopped.complete(null);
          }
        }
      }
    });
    result.whenComplete((value, failure) -> task.cancel(true));
    return result;
  }

  /** Returns whether the method itself threw this. */
  boolean threw(Throwable failure) {
    return failure == thrown;
  }

  private void finish(@Nullable Throwable failure) {
    if (request != null) {
      request.finish(failure == null || threw(failure));
    }
  }

  private @Nullable Object run(Callable<@Nullable Object> work) throws Exception {
    CallTarget outer = CURRENT.get();
    CURRENT.set(target);
    try {
      return request == null ? work.call() : request.run(work);
    } catch (Throwable e) {
      thrown = e;
      throw e;
    } finally {
      CURRENT.set(outer);
    }
  }

  private @Nullable Object proceed() throws Exception {
    try {
      return invocation.proceed();
    } catch (Throwable e) {
      ReflectionUtils.rethrowException(e);
      throw new AssertionError(e);
    }
  }

  /** Returns a result that leaves no work to be done outside the pool, or throws. */
  private @Nullable Object covered(@Nullable Object result) {
    if (target.undeclaredResult()) {
      Object content = MVC && result instanceof HttpEntity<?> entity ? entity.getBody() : result;
      if (content != null && ReturnKind.isLazy(content.getClass())) {
        throw new IllegalStateException(
            "@Guarded cannot cover the work of the %s that %s returned. Declare its return type."
                .formatted(content.getClass().getName(), target.task()));
      }
    }
    return MVC ? StreamingBodies.guard(result, target, invocation) : result;
  }

  /** Waits for a future, and cancels it if the task is stopped. */
  private @Nullable Object await(@Nullable Object result) throws Exception {
    Future<?> future =
        result instanceof CompletionStage<?> stage
            ? stage.toCompletableFuture()
            : (Future<?>) result;
    if (future == null) {
      return null;
    }
    var _ = stopped.thenRun(() -> future.cancel(true));
    try {
      return future.get();
    } catch (InterruptedException e) {
      future.cancel(true);
      throw e;
    } catch (ExecutionException e) {
      ReflectionUtils.rethrowException(e.getCause() == null ? e : e.getCause());
      throw e;
    }
  }
}
