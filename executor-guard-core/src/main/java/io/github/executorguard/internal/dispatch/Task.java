package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.internal.context.CarriedContext;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * One task on its way through a pool.
 *
 * <p>The submitter sets the first group of fields before it offers the task. The pool's lock guards
 * the second group, which is the state: a task is queued while it has a {@code list}, running while
 * it has a {@code worker}, and settled, for good, once it has an {@code outcome}. A thread that has
 * seen the task settled may read that group without the lock.
 *
 * <p>The task is its own node in every list that it joins, so moving it needs no memory.
 */
public class Task {
  public static final long NO_TIMEOUT = 0;

  final Dispatcher dispatcher;
  final TaskKind kind;
  final Object body;
  final String name;
  final long submittedAt;
  final long timeout;
  private @Nullable String key;
  protected @Nullable TaskFuture<?> future;
  protected @Nullable BatchHandler<?> batchHandler;
  protected @Nullable MethodInvocation asyncCall;
  protected @Nullable CarriedContext context;

  /** The first round of a context's drain that waits for this task. */
  protected int drainRound;

  /**
   * How many tasks in a row, since the context began to close, each submitted the next up to this.
   */
  protected short generation;

  /** Whether it may be a loop that runs until its owner is stopped. */
  protected boolean mayBeLoop;

  boolean counted;

  /** Whether a {@link KeyedQueue} counts it as running. */
  boolean holdsKey;

  /** Whether its own submitting call settled it. Only the submitter's thread reads this. */
  boolean refused;

  TaskQueue.@Nullable TaskList list;
  @Nullable Task previous;

  /** The next task in its list or, once it runs, in its batch. */
  @Nullable Task next;

  long sequence;
  @Nullable Worker worker;
  long startedAt;
  long lostAt;
  @Nullable OutcomeReason outcome;

  /** What it returned or threw. For a lost task, the pool's exception or the cause of that. */
  @Nullable Object result;

  // The links of a TaskChain.
  @Nullable Task nextToComplete;
  @Nullable Task nextForListeners;

  public Task(
      Dispatcher dispatcher,
      TaskKind kind,
      Object body,
      String name,
      long submittedAt,
      long timeout) {
    this.dispatcher = dispatcher;
    this.kind = kind;
    this.body = body;
    this.name = name;
    this.submittedAt = submittedAt;
    this.timeout = timeout;
  }

  public final TaskKind kind() {
    return kind;
  }

  /** Returns the submitted runnable, callable or batch item. */
  public final Object body() {
    return body;
  }

  public final String name() {
    return name;
  }

  /** Returns whose the task is. Without a key of its own, that is its name. */
  public final String key() {
    return key != null ? key : name;
  }

  public final void setKey(@Nullable String key) {
    this.key = key;
  }

  public final long submittedAt() {
    return submittedAt;
  }

  public final long startedAt() {
    return startedAt;
  }

  public final boolean mayBeLoop() {
    return mayBeLoop;
  }

  public final @Nullable Task nextInBatch() {
    return next;
  }

  public final @Nullable MethodInvocation asyncCall() {
    return asyncCall;
  }

  public final @Nullable CarriedContext context() {
    return context;
  }

  public final OutcomeReason outcome() {
    return requireNonNull(outcome);
  }

  public final boolean wasRefused() {
    return refused;
  }

  /** Returns the exception of a task that failed or was lost. */
  public final Throwable failure() {
    if (outcome().isLoss() && !(result instanceof PoolRejectedException)) {
      return LossExceptions.create(this);
    }
    return (Throwable) requireNonNull(result);
  }

  public final boolean hasFuture() {
    return future != null;
  }

  public final <T> TaskFuture<T> createFuture() {
    TaskFuture<T> created = new TaskFuture<>(this);
    future = created;
    return created;
  }

  /** Returns what stands for this task in the queue of a JDK pool: its future, or else its body. */
  public final Runnable asQueueElement() {
    return future != null ? future : (Runnable) body;
  }

  /** Returns the timeout that applies while it waits. */
  final long queueTimeout() {
    return kind.expiresInQueue ? timeout : NO_TIMEOUT;
  }

  public final boolean hasDeadline() {
    return timeout != NO_TIMEOUT && (kind.expiresInQueue || worker != null);
  }

  final long deadline() {
    return (kind.expiresInQueue ? submittedAt : startedAt) + timeout;
  }

  public final long timeLeft(long now) {
    return hasDeadline() ? deadline() - now : Long.MAX_VALUE;
  }

  /** Returns whether it missed a deadline that counts its wait in the queue. */
  final boolean ranOutOfTime() {
    return outcome == OutcomeReason.EXPIRED
        || (outcome == OutcomeReason.TIMED_OUT && kind.expiresInQueue);
  }

  /** Returns the time of a run that ends now. One that was cut off would have needed longer. */
  final long timeNeeded(long now) {
    long ran = now - startedAt;
    return outcome == OutcomeReason.TIMED_OUT ? Math.max(ran, Math.min(2 * ran, timeout)) : ran;
  }

  /** Returns whether completing its future could run the application's code. */
  public final boolean hasCallbacks() {
    return kind == TaskKind.FOREIGN_FUTURE || (future != null && future.hasCallbacks());
  }

  /** Gives the outcome to its future, whose callbacks run on this thread. Safe to repeat. */
  public final void completeFuture() {
    if (future != null) {
      future.completeFrom(this);
    } else if (kind == TaskKind.FOREIGN_FUTURE && outcome != OutcomeReason.COMPLETED) {
      ((Future<?>) body).cancel(false);
    }
  }

  /**
   * As {@link #completeFuture}, for a pool's own threads: it waits out a full heap, and never
   * throws.
   */
  public final void completeFutureWithRetry() {
    while (true) {
      try {
        completeFuture();
        return;
      } catch (OutOfMemoryError e) {
        FullHeap.pause();
      } catch (Throwable e) {
        // The JDK lets this out when a callback throws an exception that cannot be printed.
        PoolLog.error("A future's callback threw", e);
        return;
      }
    }
  }
}
