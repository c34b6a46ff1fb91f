package io.github.executorguard.internal.dispatch;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A future that depends on one task of a pool: the task's own, or a stage that is chained on that.
 * When a pool's worker waits for it without a time limit, the {@link DeadlockDetector} is told.
 */
class TaskStage<T> extends CompletableFuture<T> {
  private final @Nullable TaskStage<?> source;
  private volatile boolean hasWaiter;

  /** Whether it can complete without the task: by a timeout of its own, or from another stage. */
  private volatile boolean independent;

  TaskStage() {
    this(null);
  }

  TaskStage(@Nullable TaskStage<?> source) {
    this.source = source;
  }

  /** Returns the task that this future cannot complete without, if that is unfinished. */
  final @Nullable Task pendingTask() {
    return independent ? null : source == null ? ownTask() : source.pendingTask();
  }

  @Nullable Task ownTask() {
    return null;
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

  @Override
  public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
    return independent(super.orTimeout(timeout, unit));
  }

  @Override
  public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
    return independent(super.completeOnTimeout(value, timeout, unit));
  }

  @Override
  public <U> CompletableFuture<U> applyToEither(
      CompletionStage<? extends T> other, Function<? super T, U> action) {
    return independent(super.applyToEither(other, action));
  }

  @Override
  public <U> CompletableFuture<U> applyToEitherAsync(
      CompletionStage<? extends T> other, Function<? super T, U> action) {
    return independent(super.applyToEitherAsync(other, action));
  }

  @Override
  public <U> CompletableFuture<U> applyToEitherAsync(
      CompletionStage<? extends T> other, Function<? super T, U> action, Executor executor) {
    return independent(super.applyToEitherAsync(other, action, executor));
  }

  @Override
  public CompletableFuture<Void> acceptEither(
      CompletionStage<? extends T> other, Consumer<? super T> action) {
    return independent(super.acceptEither(other, action));
  }

  @Override
  public CompletableFuture<Void> acceptEitherAsync(
      CompletionStage<? extends T> other, Consumer<? super T> action) {
    return independent(super.acceptEitherAsync(other, action));
  }

  @Override
  public CompletableFuture<Void> acceptEitherAsync(
      CompletionStage<? extends T> other, Consumer<? super T> action, Executor executor) {
    return independent(super.acceptEitherAsync(other, action, executor));
  }

  @Override
  public CompletableFuture<Void> runAfterEither(CompletionStage<?> other, Runnable action) {
    return independent(super.runAfterEither(other, action));
  }

  @Override
  public CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable action) {
    return independent(super.runAfterEitherAsync(other, action));
  }

  @Override
  public CompletableFuture<Void> runAfterEitherAsync(
      CompletionStage<?> other, Runnable action, Executor executor) {
    return independent(super.runAfterEitherAsync(other, action, executor));
  }

  private static <U> CompletableFuture<U> independent(CompletableFuture<U> future) {
    if (future instanceof TaskStage<U> stage) {
      stage.independent = true;
    }
    return future;
  }

  private void noteWaiter() {
    if (!isDone()) {
      hasWaiter = true;
    }
  }
}
