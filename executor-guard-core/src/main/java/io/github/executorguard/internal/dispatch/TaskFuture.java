package io.github.executorguard.internal.dispatch;

import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * The future that a pool hands out. Cancelling it reaches the task.
 *
 * <p>It is a {@code Runnable} so that it can stand for its task in the JDK's view of the queue.
 * Only the pool runs the task, so {@link #run} does nothing.
 */
public final class TaskFuture<T> extends TaskStage<T> implements Runnable {
  /**
   * Cleared once the result is in, so that a kept future does not keep its task. A thread that
   * still sees the task finds it settled when it takes the pool's lock.
   */
  private @Nullable Task task;

  private volatile boolean hasStages;

  TaskFuture(Task task) {
    this.task = task;
  }

  @Override
  @Nullable Task ownTask() {
    return task;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    hasStages = true;
    return new TaskStage<>(this);
  }

  /**
   * Returns whether it has dependents other than one thread that waits in {@code get} or {@code
   * join}.
   */
  boolean hasCallbacks() {
    return hasStages || getNumberOfDependents() > (hasWaiter() ? 1 : 0);
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // the result is what the Callable<T> returned
  void completeFrom(Task settled) {
    if (settled.outcome == OutcomeReason.COMPLETED) {
      complete((T) settled.result);
    } else if (settled.outcome == OutcomeReason.CANCELLED) {
      super.cancel(false);
    } else {
      Throwable failure = settled.failure();
      completeExceptionally(settled.outcome == OutcomeReason.FAILED ? wrap(failure) : failure);
    }
    task = null;
  }

  /** Wraps as {@code supplyAsync} does, so that a thrown CancellationException is a failure. */
  private static CompletionException wrap(Throwable failure) {
    try {
      return failure instanceof CompletionException wrapped
          ? wrapped
          : new CompletionException(failure);
    } catch (Throwable brokenToString) {
      return new CompletionException(failure.getClass().getName(), failure);
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    Task pending = task;
    if (pending != null
        && !isDone()
        && pending.dispatcher().cancel(pending, mayInterruptIfRunning)) {
      completeFrom(pending);
    }
    return isCancelled();
  }

  @Override
  public void run() {}
}
