package io.github.executorguard.internal.dispatch;

import java.util.concurrent.TimeUnit;

/**
 * Says whether a pool has work that a drain must wait for. The pool's lock guards what it reads.
 */
record PendingWork(
    WorkerSet workers, WaitingTasks queue, BlockedTasks blocked, AfterUnlock afterUnlock) {
  /**
   * A task from a bean's start that has run this long is taken for a loop that its owner will stop.
   */
  private static final long LOOP_AGE = TimeUnit.SECONDS.toNanos(1);

  boolean isIdle(boolean countClosingTask) {
    for (int i = 0; i < workers.total(); i++) {
      Worker worker = workers.get(i);
      if (WorkerSet.isWorking(worker) && (countClosingTask || !worker.closingApplication)) {
        return false;
      }
    }
    return queue.size() == 0 && blocked.isEmpty() && afterUnlock.areAllLossesHandedOn();
  }

  boolean hasWorkBefore(int drainRound, long loopAge, long now) {
    int loops = 0;
    for (Worker worker : workers.working()) {
      Task task = worker.task;
      if (task != null
          && now - task.startedAt() >= (task.mayBeLoop() ? Math.min(LOOP_AGE, loopAge) : loopAge)) {
        loops += worker.pooled ? 1 : 0;
      } else if (worker.drainRound < drainRound && !worker.closingApplication) {
        return true;
      }
    }
    if (loops > 0 && loops == workers.size()) {
      return false; // what is queued can start only after a loop's owner has stopped
    }
    return queue.hasTaskBefore(drainRound) || blocked.hasTaskBefore(drainRound);
  }
}
