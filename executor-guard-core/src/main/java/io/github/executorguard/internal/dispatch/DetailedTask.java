package io.github.executorguard.internal.dispatch;

import io.github.executorguard.internal.context.CarriedContext;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * A task that has more than a body: a key, a future, a context, or a place in a batch. The
 * submitter sets these before it offers the task.
 */
public class DetailedTask extends Task {
  protected @Nullable String key;
  protected @Nullable TaskFuture<?> future;
  protected @Nullable BatchHandler<?> batchHandler;
  protected @Nullable MethodInvocation asyncCall;
  protected @Nullable CarriedContext context;

  // Guarded by the pool's lock.
  @Nullable Task nextInBatch;
  long lostAt;

  public DetailedTask(TaskSpec spec, Object body, long submittedAt) {
    super(spec, body, submittedAt);
  }

  public final <T> TaskFuture<T> createFuture() {
    TaskFuture<T> created = new TaskFuture<>(this);
    future = created;
    return created;
  }

  @Override
  final boolean isClaimable() {
    return false;
  }

  @Override
  public final String key() {
    return key != null ? key : name();
  }

  @Override
  final @Nullable TaskFuture<?> future() {
    return future;
  }

  @Override
  final @Nullable BatchHandler<?> batchHandler() {
    return batchHandler;
  }

  @Override
  public final @Nullable MethodInvocation asyncCall() {
    return asyncCall;
  }

  @Override
  public final @Nullable CarriedContext context() {
    return context;
  }

  @Override
  public final @Nullable Task nextInBatch() {
    return nextInBatch;
  }
}
