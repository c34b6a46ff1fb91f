package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.PoolTimeoutException;
import io.github.executorguard.internal.dispatch.Task.Kind;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The one place where a task gets its outcome. Called under the pool's lock. The outcome is counted
 * here; futures and listeners hear of it after the lock is released.
 */
final class OutcomeRecorder {
  private final PoolStatus status;
  private final PoolCounters counters;
  private final TaskQueue queue;
  private final PoolLock lock;
  private final PoolRuntime runtime;

  /** Losses that are counted, but not yet reported to their future and the listeners. */
  private final AtomicInteger unreported = new AtomicInteger();

  OutcomeRecorder(
      PoolStatus status,
      PoolCounters counters,
      TaskQueue queue,
      PoolLock lock,
      PoolRuntime runtime) {
    this.status = status;
    this.counters = counters;
    this.queue = queue;
    this.lock = lock;
    this.runtime = runtime;
  }

  boolean areAllLossesReported() {
    return unreported.get() == 0;
  }

  /**
   * Settles what a worker has run, unless that was done while it ran or its time is up. Returns
   * whether the worker's outcome was recorded, in which case the worker completes the future.
   */
  boolean finish(Worker worker, OutcomeReason outcome, @Nullable Object result, long now) {
    Task first = requireNonNull(worker.task);
    if (first.outcome == null && first.timeLeft(now) <= 0) {
      abandon(worker, OutcomeReason.TIMED_OUT, false, now);
    }
    boolean unsettled = first.outcome == null;
    for (Task item = first; item != null; item = item.next) {
      item.worker = null;
      if (unsettled) {
        settle(item, outcome, result);
      }
    }
    return unsettled;
  }

  /** Cancels a task that has no outcome. The caller then completes the future. */
  void cancel(Task task, boolean interrupt) {
    Worker worker = task.worker;
    // A running batch has one outcome, which one item's caller cannot choose.
    if (task.outcome == null && (worker == null || task.batchHandler == null)) {
      settle(task, OutcomeReason.CANCELLED, null);
      if (worker != null && interrupt) {
        interrupt(worker);
      }
    }
  }

  /** Settles every queued and running task as lost to the shutdown. */
  void loseAll(List<Worker> running, long now) {
    queue.toList().forEach(task -> drop(task, OutcomeReason.DROPPED_SHUTDOWN, now));
    running.forEach(worker -> abandon(worker, OutcomeReason.ABANDONED_SHUTDOWN, true, now));
  }

  private void settle(Task task, OutcomeReason outcome, @Nullable Object result) {
    queue.remove(task);
    task.result = result;
    task.outcome = outcome;
    counters.count(outcome);
  }

  /** Settles a task during its own submitting call, which then reports the loss. */
  PoolRejectedException refuse(Task task, OutcomeReason outcome) {
    PoolRejectedException exception = rejection(outcome);
    settle(task, outcome, exception);
    task.refused = true;
    return exception;
  }

  /** Refuses a task for lack of room. A task whose caller could not see a drop is rejected. */
  @CanIgnoreReturnValue
  PoolRejectedException refuseAsFull(Task task) {
    Rejection policy = status.profile.rejection();
    boolean drops = policy == Rejection.DROP || policy == Rejection.DROP_OLDEST;
    return refuse(
        task,
        drops
                && task.kind != Kind.FOREIGN_STAGE
                && task.kind != Kind.AWAITED
                && task.kind != Kind.NON_BLOCKING
            ? OutcomeReason.DROPPED_FULL
            : OutcomeReason.REJECTED_FULL);
  }

  /** Settles a queued task that will never start. */
  void drop(Task task, OutcomeReason outcome, long now) {
    lose(
        task,
        outcome,
        outcome == OutcomeReason.EXPIRED ? timeout(task, now, now) : rejection(outcome));
  }

  /** Gives up on what a worker is running. The worker stays busy until the task returns. */
  void abandon(Worker worker, OutcomeReason outcome, boolean interrupt, long now) {
    if (interrupt) {
      interrupt(worker);
    }
    for (Task task = requireNonNull(worker.task); task != null; task = task.next) {
      lose(
          task,
          outcome,
          outcome == OutcomeReason.TIMED_OUT
              ? timeout(task, worker.startedAt, now)
              : rejection(outcome));
    }
  }

  private void interrupt(Worker worker) {
    if (!worker.isCaller) {
      worker.requestInterrupt();
      lock.defer(worker::interruptIfRequested);
    }
  }

  private void lose(Task task, OutcomeReason outcome, RuntimeException exception) {
    settle(task, outcome, exception);
    unreported.incrementAndGet();
    lock.defer(() -> runtime.notifyLoss(task, unreported::decrementAndGet));
  }

  private PoolRejectedException rejection(OutcomeReason outcome) {
    return new PoolRejectedException(
        status.profile, outcome.reason(), counters.threads(), counters.active(), counters.queued());
  }

  private PoolTimeoutException timeout(Task task, long startedAt, long now) {
    return new PoolTimeoutException(
        status.profile.name(),
        task.timeout,
        Math.max(0, startedAt - task.submittedAt),
        Math.max(0, now - startedAt));
  }
}
