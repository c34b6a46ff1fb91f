package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * One task on its way through a pool.
 *
 * <p>The submitter sets the first group of fields before it offers the task. The pool's lock guards
 * the second group, which is the state: a task is queued while it has a {@code list}, running while
 * it has a {@code worker}, and settled, for good, once it has an {@code outcome}. A thread that has
 * seen the task settled may read its outcome and result without the lock.
 */
public final class Task {
  public static final long NO_TIMEOUT = 0;

  /** What was submitted. */
  public enum Kind {
    RUNNABLE,
    CALLABLE,
    /** A callable whose caller waits for it, and so is told of a refusal by an exception. */
    AWAITED,
    /** A callable whose caller is never held, and is told of a refusal by an exception. */
    NON_BLOCKING,
    /** A future that the pool did not create. It can only be cancelled. */
    FOREIGN_FUTURE,
    /** A stage that hides its future: it must run, or be refused by an exception. */
    FOREIGN_STAGE,
    BATCH_ITEM;

    public static Kind of(Runnable body) {
      if (body instanceof CompletableFuture.AsynchronousCompletionTask) {
        return FOREIGN_STAGE;
      }
      if (!(body instanceof Future)) {
        return RUNNABLE;
      }
      // A completion service, as in invokeAny, wraps the future that its caller waits for.
      return body.getClass().getNestHost() == ExecutorCompletionService.class
          ? FOREIGN_STAGE
          : FOREIGN_FUTURE;
    }
  }

  final Kind kind;
  final Object body;
  final String name;
  final long submittedAt;
  final long timeout;
  @Nullable TaskFuture<?> future;
  @Nullable BatchHandler<?> batchHandler;
  private @Nullable MethodInvocation asyncCall;

  /** The body inside its decorators and context, if it has any. */
  private @Nullable Callable<?> wrapped;

  /** Whether its own submitting call settled it. Only the submitter's thread uses this. */
  boolean refused;

  TaskQueue.@Nullable TaskList list;
  @Nullable Task previous;

  /** The next task in its list or, once it runs, in its batch. */
  @Nullable Task next;

  long sequence;
  @Nullable Worker worker;
  @Nullable OutcomeReason outcome;

  /** What it returned if it completed; otherwise the exception, if there is one. */
  @Nullable Object result;

  public Task(Kind kind, Object body, String name, long submittedAt, long timeout) {
    this.kind = kind;
    this.body = body;
    this.name = name;
    this.submittedAt = submittedAt;
    this.timeout = kind == Kind.FOREIGN_STAGE ? NO_TIMEOUT : timeout;
  }

  public Kind kind() {
    return kind;
  }

  /** Returns the submitted runnable, callable or batch item. */
  public Object body() {
    return body;
  }

  public String name() {
    return name;
  }

  public long submittedAt() {
    return submittedAt;
  }

  public @Nullable Task nextInBatch() {
    return next;
  }

  public OutcomeReason outcome() {
    return requireNonNull(outcome);
  }

  /** Returns the exception of a task that failed or was lost. */
  public Throwable failure() {
    return (Throwable) requireNonNull(result);
  }

  public boolean wasRefused() {
    return refused;
  }

  public boolean hasFuture() {
    return future != null;
  }

  public <T> TaskFuture<T> createFuture(Dispatcher dispatcher) {
    TaskFuture<T> created = new TaskFuture<>(dispatcher, this);
    future = created;
    return created;
  }

  public void setBatchHandler(BatchHandler<?> batchHandler) {
    this.batchHandler = batchHandler;
  }

  public @Nullable MethodInvocation asyncCall() {
    return asyncCall;
  }

  public void setAsyncCall(MethodInvocation asyncCall) {
    this.asyncCall = asyncCall;
  }

  /** Puts a decorator or a context around the body and its earlier wrappers. */
  public void wrap(UnaryOperator<Callable<?>> wrapper) {
    wrapped = wrapper.apply(wrapped != null ? wrapped : this::runBody);
  }

  public boolean isTimed() {
    return timeout != NO_TIMEOUT;
  }

  long deadline() {
    return submittedAt + timeout;
  }

  public long timeLeft(long now) {
    return isTimed() ? deadline() - now : Long.MAX_VALUE;
  }

  /** Runs the task, or the batch that it heads, on this thread. */
  public @Nullable Object run() throws Exception {
    if (batchHandler != null) {
      batchHandler.handle(this);
      return null;
    }
    return wrapped == null ? runBody() : wrapped.call();
  }

  private @Nullable Object runBody() throws Exception {
    if (kind == Kind.CALLABLE || kind == Kind.AWAITED || kind == Kind.NON_BLOCKING) {
      return ((Callable<?>) body).call();
    }
    ((Runnable) body).run();
    return null;
  }

  /** Returns whether completing its future could run a callback. */
  public boolean hasCallbacks() {
    return kind == Kind.FOREIGN_FUTURE || (future != null && future.getNumberOfDependents() > 0);
  }

  /** Gives the outcome to its future, whose callbacks run on this thread. Safe to repeat. */
  public void completeFuture() {
    if (future != null) {
      try {
        future.completeFrom(this);
      } catch (Throwable e) {
        // The JDK lets this out when a callback throws an exception that cannot be printed.
        PoolLog.error(() -> "A future's callback threw", e);
      }
    } else if (kind == Kind.FOREIGN_FUTURE && outcome != OutcomeReason.COMPLETED) {
      UserCode.runSafely("A future's cancel method", () -> ((Future<?>) body).cancel(false));
    }
  }
}
