package io.github.executorguard;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.dispatch.BatchHandler;
import io.github.executorguard.internal.execution.TaskNames;
import io.github.executorguard.internal.execution.TaskSubmitter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Hands items to one handler in batches, on a pool. A free worker takes whatever items are waiting,
 * up to the batch size; a single item does not wait for more. Thread-safe.
 *
 * <p>Each item is one task to the pool's queue, rejection policy, timeout and counts. The items of
 * a batch share one outcome and the deadline of the oldest. A batch belongs to no one caller, so it
 * gets neither a caller's context nor the pool's task decorator. Its key is the name of the
 * handler's class, so an ordered pool runs a batcher's batches one at a time.
 *
 * @param <T> the type of the items
 * @see GuardedExecutor#batching
 */
public final class Batcher<T> {
  private final TaskSubmitter submitter;
  private final BatchHandler<T> handler;
  private final String name;

  Batcher(TaskSubmitter submitter, int maxSize, Consumer<List<T>> handler) {
    if (maxSize < 1) {
      throw new IllegalArgumentException("A batch's maxSize must be at least 1, not " + maxSize);
    }
    this.submitter = submitter;
    this.handler = new BatchHandler<>(maxSize, requireNonNull(handler, "handler"));
    this.name = TaskNames.of(handler);
  }

  /**
   * Adds an item. The future completes when the handler has returned from the item's batch, and
   * fails if the handler threw or the item was lost. It can be cancelled until its batch starts.
   *
   * @throws PoolRejectedException if the pool rejects the item
   */
  public CompletableFuture<Void> add(T item) {
    return submitter.submitItem(handler, name, requireNonNull(item, "item"));
  }
}
