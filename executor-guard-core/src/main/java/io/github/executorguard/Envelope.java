package io.github.executorguard;

import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * One task on its way through a pool.
 *
 * <p>The submitter fills in the first group of fields before it offers the envelope. The second
 * group belongs to the pool's lock and holds the state: queued while it has a {@code lane}, running
 * while it has a {@code worker}, and settled, for good, once it has a {@code fate}.
 */
final class Envelope {
  static final long NO_TIMEOUT = 0;

  /** What was submitted. */
  enum Kind {
    RUNNABLE,
    CALLABLE,
    /** A callable whose caller waits for it, and so is told of a refusal by an exception. */
    AWAITED,
    /** Somebody else's future, which can only be cancelled. */
    FOREIGN_FUTURE,
    /** A stage that hides its future: it must run, or be refused by an exception. */
    FOREIGN_STAGE,
    BATCH_ITEM;

    static Kind of(Runnable task) {
      if (task instanceof CompletableFuture.AsynchronousCompletionTask) {
        return FOREIGN_STAGE;
      }
      if (!(task instanceof Future)) {
        return RUNNABLE;
      }
      // A completion service, as in invokeAny, wraps the future that its caller waits for.
      return task.getClass().getNestHost() == ExecutorCompletionService.class
          ? FOREIGN_STAGE
          : FOREIGN_FUTURE;
    }
  }

  final Kind kind;
  final Object task;
  final String name;
  final long submittedAt;
  final long timeout;
  @Nullable TaskFuture<?> future;
  @Nullable Batcher<?> batcher;
  @Nullable MethodInvocation asyncCall;

  /** The task inside its decorators and context, if it has any. */
  @Nullable Callable<?> wrapped;

  /** Whether it was settled by its own submitting call. Only the submitter's thread uses this. */
  boolean refused;

  TaskQueue.@Nullable Lane lane;
  @Nullable Envelope previous;

  /** The next in its lane or, once it runs, in its batch. */
  @Nullable Envelope next;

  long sequence;
  @Nullable Worker worker;
  @Nullable Fate fate;

  /** What it returned if it completed; otherwise the exception, if there is one. */
  @Nullable Object result;

  Envelope(Kind kind, Object task, String name, long submittedAt, long timeout) {
    this.kind = kind;
    this.task = task;
    this.name = name;
    this.submittedAt = submittedAt;
    this.timeout = kind == Kind.FOREIGN_STAGE ? NO_TIMEOUT : timeout;
  }

  boolean isTimed() {
    return timeout != NO_TIMEOUT;
  }

  long deadline() {
    return submittedAt + timeout;
  }

  long timeLeft(long now) {
    return isTimed() ? deadline() - now : Long.MAX_VALUE;
  }

  /** Runs the bare task on this thread. */
  @Nullable Object perform() throws Exception {
    if (kind == Kind.CALLABLE || kind == Kind.AWAITED) {
      return ((Callable<?>) task).call();
    }
    ((Runnable) task).run();
    return null;
  }

  /** Returns the fate that a foreign future, which catches what its task throws, kept to itself. */
  Fate fateOfForeignFuture() {
    Future<?> foreign = (Future<?>) task;
    try {
      if (foreign.isDone()) {
        foreign.get();
      }
      return Fate.COMPLETED;
    } catch (CancellationException e) {
      return Fate.CANCELLED;
    } catch (ExecutionException | InterruptedException e) {
      return Fate.FAILED;
    }
  }

  /** Whether completing its future could run somebody's callback. */
  boolean hasCallbacks() {
    return kind == Kind.FOREIGN_FUTURE || (future != null && future.getNumberOfDependents() > 0);
  }

  /** Passes the settled result to its future, whose callbacks run here. Safe to repeat. */
  void publish() {
    if (future != null) {
      try {
        future.publish(this);
      } catch (Throwable e) {
        // The JDK lets this out when a callback throws an exception that cannot be printed.
        Logs.error(() -> "A future's callback threw", e);
      }
    } else if (kind == Kind.FOREIGN_FUTURE && fate != Fate.COMPLETED) {
      Logs.contain("A future's cancel method", () -> ((Future<?>) task).cancel(false));
    }
  }
}
