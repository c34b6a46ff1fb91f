package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import org.jspecify.annotations.Nullable;

/**
 * The one place where a task gets its outcome. It is called under the pool's lock, and needs no
 * memory. The outcome is counted here; futures and listeners learn of it after the lock is
 * released.
 */
final class OutcomeRecorder {
  private final PoolStatus status;
  private final PoolCounters counters;
  private final WaitingTasks queue;
  private final AfterUnlock afterUnlock;

  OutcomeRecorder(
      PoolStatus status, PoolCounters counters, WaitingTasks queue, AfterUnlock afterUnlock) {
    this.status = status;
    this.counters = counters;
    this.queue = queue;
    this.afterUnlock = afterUnlock;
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
    for (Task item = first; item != null; item = item.nextInBatch()) {
      item.worker = null;
      if (unsettled) {
        settle(item, outcome, result);
      }
    }
    return unsettled;
  }

  /** Settles a task whose worker went on through the {@link ClaimBuffer}, which has counted it. */
  void finishClaimed(Task task) {
    task.worker = null;
    task.outcome = OutcomeReason.COMPLETED;
  }

  /** Cancels a task that has no outcome. The caller then interrupts it and completes its future. */
  void cancel(Task task, boolean interrupt) {
    Worker worker = task.worker;
    // A running batch has one outcome, which one item's caller cannot choose.
    if (task.outcome == null && (worker == null || task.batchHandler() == null)) {
      settle(task, OutcomeReason.CANCELLED, null);
      if (worker != null && interrupt) {
        worker.requestInterrupt();
      }
    }
  }

  /** Settles a task during its own submitting call, which then reports the loss. */
  void refuse(Task task, OutcomeReason outcome, @Nullable Throwable cause) {
    settle(task, outcome, cause);
    task.refused = true;
  }

  /** Refuses a task for lack of room. A task whose owner would not see a drop is rejected. */
  void refuseForRoom(Task task, boolean poolIsFull, @Nullable Throwable cause) {
    if (task.kind().mayDropOnArrival && Bounds.dropsWhenFull(status.profile)) {
      refuse(
          task, poolIsFull ? OutcomeReason.DROPPED_FULL : OutcomeReason.DROPPED_KEY_LIMIT, cause);
    } else {
      refuse(
          task, poolIsFull ? OutcomeReason.REJECTED_FULL : OutcomeReason.REJECTED_KEY_LIMIT, cause);
    }
  }

  /** Settles a queued task that will never start. */
  void drop(Task task, OutcomeReason outcome, long now) {
    if (queue.size() > status.longestQueueAtLoss) {
      status.longestQueueAtLoss = queue.size();
    }
    lose(task, outcome, now);
  }

  /** Gives up on what a worker is running. The worker stays busy until the task returns. */
  void abandon(Worker worker, OutcomeReason outcome, boolean interrupt, long now) {
    if (interrupt) {
      worker.requestInterrupt();
    }
    for (Task item = requireNonNull(worker.task); item != null; item = item.nextInBatch()) {
      lose(item, outcome, now);
    }
  }

  private void lose(Task task, OutcomeReason outcome, long now) {
    if (task instanceof DetailedTask detailed) {
      detailed.lostAt = now;
    }
    settle(task, outcome, null);
    afterUnlock.notifyLoss(task);
  }

  private void settle(Task task, OutcomeReason outcome, @Nullable Object result) {
    task.result = result;
    task.outcome = outcome;
    queue.remove(task);
    counters.count(outcome);
  }
}
