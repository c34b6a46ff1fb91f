package io.github.executorguard.internal.dispatch;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A future that depends on one task of a pool: the task's own, or a stage that is chained on that.
 * When a pool's worker waits for it without a time limit, the {@link DeadlockDetector} is told.
 */
class TaskStage<T> extends CompletableFuture<T> {
  private final @Nullable TaskStage<?> source;
  private volatile boolean hasWaiter;

  TaskStage() {
    this(null);
  }

  TaskStage(@Nullable TaskStage<?> source) {
    this.source = source;
  }

  /** Returns the task, unless its future is complete. */
  @Nullable Task pendingTask() {
    return source == null ? null : source.pendingTask();
  }

  /** Returns whether a thread has waited here. The JDK counts such a thread as a dependent. */
  final boolean hasWaiter() {
    return hasWaiter;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return pendingTask() == null ? new CompletableFuture<>() : new TaskStage<>(source);
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    noteWaiter();
    return super.get(timeout, unit);
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    noteWaiter();
    DeadlockDetector.await(this);
    return super.get();
  }

  @Override
  public T join() {
    noteWaiter();
    boolean interrupted = false;
    while (true) {
      try {
        DeadlockDetector.await(this);
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return super.join();
  }

  private void noteWaiter() {
    if (!isDone()) {
      hasWaiter = true;
    }
  }
}
