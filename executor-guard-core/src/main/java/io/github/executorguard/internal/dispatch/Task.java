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
 * <p>The pool's lock guards its state: a task is queued while it has a {@code list}, running while
 * it has a {@code worker}, and settled, for good, once it has an {@code outcome}. A thread that has
 * seen the task settled may read the state without the lock.
 *
 * <p>The task is its own node in every list that it joins, so moving it needs no memory. It takes
 * 64 bytes, with none to spare: what tasks have in common is in their {@link TaskSpec}, and what
 * only some have is in {@link DetailedTask}.
 */
public class Task {
  final TaskSpec spec;
  final Object body;
  final long submittedAt;

  boolean counted;

  /** Whether a {@link KeyedQueue} counts it as running. */
  boolean holdsKey;

  /** Whether its own submitting call settled it. Only the submitter's thread reads this. */
  boolean refused;

  TaskQueue.@Nullable TaskList list;

  // Its links in that list. Once it is settled, each is its link in one sort of TaskChain.
  @Nullable Task previous;
  @Nullable Task next;

  /** Its {@link #sequence} while it is queued, and its {@link #startedAt} from then on. */
  private long sequenceOrStart;

  @Nullable Worker worker;
  @Nullable OutcomeReason outcome;

  /** What it returned or threw. For a lost task, the pool's exception or the cause of that. */
  @Nullable Object result;

  public Task(TaskSpec spec, Object body, long submittedAt) {
    this.spec = spec;
    this.body = body;
    this.submittedAt = submittedAt;
  }

  final Dispatcher dispatcher() {
    return spec.dispatcher();
  }

  public final TaskKind kind() {
    return spec.kind();
  }

  public final String name() {
    return spec.name();
  }

  final long timeout() {
    return spec.timeout();
  }

  public final boolean mayBeLoop() {
    return spec.mayBeLoop();
  }

  /** Returns the submitted runnable, callable or batch item. */
  public final Object body() {
    return body;
  }

  public final long submittedAt() {
    return submittedAt;
  }

  /** Returns whose the task is. Without a key of its own, that is its name. */
  public String key() {
    return name();
  }

  @Nullable TaskFuture<?> future() {
    return null;
  }

  @Nullable BatchHandler<?> batchHandler() {
    return null;
  }

  public @Nullable MethodInvocation asyncCall() {
    return null;
  }

  public @Nullable CarriedContext context() {
    return null;
  }

  /** Returns the next item of the batch that it was started with. */
  public @Nullable Task nextInBatch() {
    return null;
  }

  /** Returns a queued task's place in the order of service. */
  final long sequence() {
    return sequenceOrStart;
  }

  final void setSequence(long sequence) {
    sequenceOrStart = sequence;
  }

  /** Returns when a task that has started did so. */
  public final long startedAt() {
    return sequenceOrStart;
  }

  /** The time may have been read before the task arrived. */
  final long startTimeAt(long now) {
    return now - submittedAt < 0 ? submittedAt : now;
  }

  final void setStartedAt(long startedAt) {
    sequenceOrStart = startedAt;
  }

  /**
   * Returns whether it may pass through the {@link ClaimBuffer}. Nobody is told of its end, and it
   * is like all such tasks in what a worker's own thread asks about its task.
   */
  boolean isClaimable() {
    return timeout() == TaskSpec.NO_TIMEOUT
        && spec.drainRound() == 0
        && spec.generation() == 0
        && !mayBeLoop();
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
    return future() != null;
  }

  /** Returns what stands for this task in the queue of a JDK pool: its future, or else its body. */
  public final Runnable asQueueElement() {
    TaskFuture<?> future = future();
    return future != null ? future : (Runnable) body;
  }

  /** Returns the timeout that applies while it waits. */
  final long queueTimeout() {
    return kind().expiresInQueue ? timeout() : TaskSpec.NO_TIMEOUT;
  }

  public final boolean hasDeadline() {
    return timeout() != TaskSpec.NO_TIMEOUT && (kind().expiresInQueue || worker != null);
  }

  final long deadline() {
    return (kind().expiresInQueue ? submittedAt : startedAt()) + timeout();
  }

  public final long timeLeft(long now) {
    return hasDeadline() ? deadline() - now : Long.MAX_VALUE;
  }

  /** Returns whether it missed a deadline that counts its wait in the queue. */
  final boolean ranOutOfTime() {
    return outcome == OutcomeReason.EXPIRED
        || (outcome == OutcomeReason.TIMED_OUT && kind().expiresInQueue);
  }

  /** Returns the time of a run that ends now. One that was cut off would have needed longer. */
  final long timeNeeded(long now) {
    long ran = now - startedAt();
    return outcome == OutcomeReason.TIMED_OUT ? Math.max(ran, Math.min(2 * ran, timeout())) : ran;
  }

  /** Returns whether completing its future could run the application's code. */
  public final boolean hasCallbacks() {
    TaskFuture<?> future = future();
    return kind() == TaskKind.FOREIGN_FUTURE || (future != null && future.hasCallbacks());
  }

  /** Gives the outcome to its future, whose callbacks run on this thread. Safe to repeat. */
  public final void completeFuture() {
    TaskFuture<?> future = future();
    if (future != null) {
      future.completeFrom(this);
    } else if (kind() == TaskKind.FOREIGN_FUTURE && outcome != OutcomeReason.COMPLETED) {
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
