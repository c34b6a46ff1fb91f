package io.github.executorguard.internal.execution;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.context.AgentContext;
import io.github.executorguard.internal.context.CarriedContext;
import io.github.executorguard.internal.context.TransactionState;
import io.github.executorguard.internal.dispatch.BatchHandler;
import io.github.executorguard.internal.dispatch.DetailedTask;
import io.github.executorguard.internal.dispatch.TaskKind;
import io.github.executorguard.internal.dispatch.TaskSpec;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ReflectionUtils;

/**
 * A task with what it needs in order to run. From the outside in, it runs within an agent's
 * context, the carried context and the decorator.
 *
 * <p>Its future is completed inside all three, as on Spring's own pool, so that the stages which
 * are chained on it have the same context. A task whose future has no stages gets its outcome after
 * the decorator has returned.
 */
final class SubmittedTask extends DetailedTask implements Runnable {
  private final TaskRunner runner;
  private final boolean callable;

  /** This task, or an agent's wrapper of it. */
  private Runnable entry = this;

  private @Nullable Runnable decorated;

  /**
   * Whether the decorator got the application's own runnable, whose class it may look at, as on
   * Spring's own pool. A lambda has nothing to show, so the pool's goes inside the decorator, and
   * sees a failure that the decorator catches.
   */
  private boolean decoratesBody;

  // Written by the thread that runs the task.
  private @Nullable Worker runBy;
  private @Nullable OutcomeReason runOutcome;
  private @Nullable Object runResult;
  private boolean finished;

  SubmittedTask(
      TaskRunner runner,
      TaskSpec spec,
      Object body,
      boolean callable,
      @Nullable String key,
      @Nullable AsyncCall call) {
    super(spec, body, runner.dispatcher.now());
    this.runner = runner;
    this.callable = callable;
    this.key = key != null || call == null ? key : call.key();
    this.asyncCall = call == null ? null : call.invocation();
  }

  // On the submitter's thread, where decorators and agents expect to capture their context

  void setBatchHandler(BatchHandler<?> handler) {
    batchHandler = handler;
  }

  void captureContext(@Nullable TaskDecorator decorator, @Nullable CarriedContext carried) {
    context = carried;
    if (decorator != null) {
      decoratesBody = !hasFuture() && !body().getClass().isSynthetic();
      decorated = decorator.decorate(decoratesBody ? (Runnable) body() : this::runBody);
    }
    entry = AgentContext.attach(this);
  }

  // On the thread that runs it

  /** Runs the task. Returns false if the caller must still record its outcome. */
  boolean runOn(Worker worker) {
    runBy = worker;
    try {
      entry.run();
      if (runOutcome == null) {
        throw new IllegalStateException("A TaskDecorator returned without running the task");
      }
    } catch (Throwable e) {
      if (!finished) {
        setResult(OutcomeReason.FAILED, e);
      }
      if (finished || isUnseen()) {
        runner.reportFailure(worker, this, e);
      }
    }
    return finished;
  }

  OutcomeReason runOutcome() {
    return requireNonNull(runOutcome);
  }

  @Nullable Object runResult() {
    return runResult;
  }

  /** Completes the future of a task that the dispatcher did not run, and has no result for. */
  @SuppressWarnings({"unchecked", "NullAway"}) // the result is what the callable returned
  void completeFutureFromRun() {
    if (future == null) {
      completeFuture(); // cancels a foreign future that has failed
    } else if (runOutcome == OutcomeReason.FAILED) {
      future.completeExceptionally(
          runResult instanceof CompletionException wrapped
              ? wrapped
              : new CompletionException((Throwable) runResult));
    } else {
      ((CompletableFuture<Object>) future).complete(runResult);
    }
  }

  /**
   * Notes what a void {@code @Async} method threw, which Spring does not let through to the pool.
   */
  void onAsyncFailure(Throwable failure) {
    setResult(OutcomeReason.FAILED, failure);
  }

  @Override
  public void run() {
    if (context == null || requireNonNull(runBy).isCaller()) {
      runDecorated();
    } else {
      context.run(this::runDecorated);
    }
  }

  private void runDecorated() {
    if (decorated == null || decoratesBody) {
      runBody();
    } else {
      decorated.run();
    }
  }

  private void runBody() {
    if (finished) {
      return; // like a FutureTask, it runs once
    }
    TransactionState before = hasStages() ? TransactionState.current() : null;
    setResult(OutcomeReason.COMPLETED, null);
    try {
      Object value = callBody();
      if (runOutcome == OutcomeReason.COMPLETED) {
        setResult(
            kind() == TaskKind.FOREIGN_FUTURE
                ? outcomeOf((Future<?>) body())
                : OutcomeReason.COMPLETED,
            value);
      }
    } catch (Throwable e) {
      setResult(OutcomeReason.FAILED, e);
      // As on Spring's own pool, the decorator sees a failure only when no future will.
      if (!hasFuture()) {
        ReflectionUtils.rethrowRuntimeException(e);
      }
      if (isUnseen()) {
        runner.reportFailure(requireNonNull(runBy), this, e);
      }
    }
    Worker worker = requireNonNull(runBy);
    // A decorator may have moved the task to another thread.
    if (before != null && worker.thread() == Thread.currentThread()) {
      if (before.rollBackLaterOnes()) {
        runner.onTransactionLeftOpen(worker, this);
      }
      finished = true;
      runner.finish(worker, this, runOutcome(), runResult);
    }
  }

  private @Nullable Object callBody() throws Exception {
    if (batchHandler != null) {
      batchHandler.handle(this);
    } else if (callable) {
      return ((Callable<?>) body()).call();
    } else {
      (decoratesBody ? requireNonNull(decorated) : (Runnable) body()).run();
    }
    return null;
  }

  private void setResult(OutcomeReason outcome, @Nullable Object result) {
    runOutcome = outcome;
    runResult = result;
  }

  /** Returns whether the application has its future, and could chain stages on it. */
  boolean hasStages() {
    return !isUnseen() && kind() != TaskKind.AWAITED;
  }

  /** Returns whether a failure would go unseen. The futures of a batch are seldom read. */
  private boolean isUnseen() {
    return !hasFuture()
        || batchHandler != null
        || (asyncCall != null && asyncCall.getMethod().getReturnType() == void.class);
  }

  /** A future that the pool did not create catches what its task throws, so it must be asked. */
  private static OutcomeReason outcomeOf(Future<?> foreign) {
    try {
      if (foreign.isDone()) {
        foreign.get();
      }
      return OutcomeReason.COMPLETED;
    } catch (CancellationException e) {
      return OutcomeReason.CANCELLED;
    } catch (ExecutionException | InterruptedException e) {
      return OutcomeReason.FAILED;
    }
  }
}
