package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The future that a pool hands out. Cancelling it reaches the task, and an untimed wait by one of
 * the pool's own workers is reported, so that a deadlock can be seen.
 */
public final class TaskFuture<T> extends CompletableFuture<T> {
  private final Dispatcher dispatcher;

  /**
   * Cleared once the result is in, so that a kept future does not keep its task. A thread that
   * still sees the task finds it settled when it takes the pool's lock.
   */
  private @Nullable Task task;

  TaskFuture(Dispatcher dispatcher, Task task) {
    this.dispatcher = dispatcher;
    this.task = task;
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // the result is what the Callable<T> returned
  void completeFrom(Task settled) {
    if (settled.outcome == OutcomeReason.COMPLETED) {
      complete((T) settled.result);
    } else if (settled.outcome == OutcomeReason.CANCELLED) {
      super.cancel(false);
    } else {
      Throwable failure = (Throwable) requireNonNull(settled.result);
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
    if (pending != null && !isDone() && dispatcher.cancel(pending, mayInterruptIfRunning)) {
      completeFrom(pending);
    }
    return isCancelled();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    Worker waiter = beginWait();
    try {
      return super.get();
    } finally {
      endWait(waiter);
    }
  }

  @Override
  public T join() {
    Worker waiter = beginWait();
    try {
      return super.join();
    } finally {
      endWait(waiter);
    }
  }

  private @Nullable Worker beginWait() {
    Task pending = task;
    Worker worker = isDone() ? null : Worker.currentOf(dispatcher);
    if (pending == null || worker == null) {
      return null;
    }
    dispatcher.setAwaited(worker, pending);
    return worker;
  }

  private void endWait(@Nullable Worker waiter) {
    if (waiter != null) {
      dispatcher.setAwaited(waiter, null);
    }
  }
}
