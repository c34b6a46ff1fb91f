package io.github.executorguard.internal.dispatch;

import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.concurrent.TimeUnit;

/** Fails tasks whose time is up. The pool's lock guards this. */
final class Timeouts {
  /**
   * Deadlines closer together than this share one ring, so the timer wakes at most 1,000 times a
   * second.
   */
  private static final long RESOLUTION = TimeUnit.MILLISECONDS.toNanos(1);

  /** Keeps one hold of the lock well under a millisecond when a long queue expires at once. */
  private static final int MAX_AT_ONCE = 1024;

  private final WaitingTasks queue;
  private final WorkerSet workers;
  private final OutcomeRecorder outcomes;
  private final Alarm alarm;

  Timeouts(WaitingTasks queue, WorkerSet workers, OutcomeRecorder outcomes, Alarm alarm) {
    this.queue = queue;
    this.workers = workers;
    this.outcomes = outcomes;
    this.alarm = alarm;
  }

  void watch(Task task) {
    if (task.hasDeadline()) {
      alarm.ringBy(task.deadline());
    }
    if (task.worker != null) {
      alarm.ringBy(task.startedAt() + Dispatcher.WATCH_INTERVAL);
    }
  }

  /**
   * Settles tasks whose deadline has passed, and sets the alarm for the next. Returns false if it
   * stopped early, so that other threads can have the lock. The alarm is then due.
   */
  boolean expire(long now, boolean interrupt) {
    long nearest = Long.MAX_VALUE;
    for (int i = 0; i < workers.total(); i++) {
      Worker worker = workers.get(i);
      Task task = worker.task;
      long left = task == null || task.outcome != null ? Long.MAX_VALUE : task.timeLeft(now);
      if (left <= 0) {
        outcomes.abandon(worker, OutcomeReason.TIMED_OUT, interrupt, now);
      } else {
        nearest = Math.min(nearest, left);
      }
    }
    Task earliest = queue.earliestDeadline();
    for (int i = 0; i < MAX_AT_ONCE && earliest != null && earliest.timeLeft(now) <= 0; i++) {
      outcomes.drop(earliest, OutcomeReason.EXPIRED, now);
      earliest = queue.earliestDeadline();
    }
    nearest = Math.min(nearest, earliest == null ? Long.MAX_VALUE : earliest.timeLeft(now));
    if (nearest != Long.MAX_VALUE) {
      alarm.ringBy(nearest > 0 ? now + Math.max(nearest, RESOLUTION) : now);
    }
    return nearest > 0;
  }
}
