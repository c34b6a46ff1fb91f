package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolReport;
import io.github.executorguard.internal.limit.AdaptiveLimit;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@link PoolStatus#limit()} current: it is the maximum size, or with adaptive growth what an
 * {@link AdaptiveLimit} makes of the pool's work. The pool's lock guards this. Only {@link
 * #configure} and {@link #explain} need memory.
 */
final class LimitUpdater {
  private final PoolStatus status;
  private final WorkerSet workers;
  private final WaitingTasks queue;
  private final Alarm alarm;
  private final LongSupplier clock;
  private @Nullable AdaptiveLimit adaptive;

  LimitUpdater(
      PoolStatus status, WorkerSet workers, WaitingTasks queue, Alarm alarm, LongSupplier clock) {
    this.status = status;
    this.workers = workers;
    this.queue = queue;
    this.alarm = alarm;
    this.clock = clock;
    configure(status.profile);
  }

  void configure(PoolProfile profile) {
    if (profile.growth() != Growth.ADAPTIVE) {
      adaptive = null;
      status.limit = profile.maxSize();
      return;
    }
    if (adaptive == null) {
      adaptive = new AdaptiveLimit(workers.busy(), clock.getAsLong());
    }
    adaptive.setRange(Bounds.coreThreads(profile), profile.maxSize());
    status.limit = adaptive.limit();
  }

  boolean isAdaptive() {
    return adaptive != null;
  }

  /** Notes that a pooled worker has been given a task or batch. */
  void onRunStart(Task task) {
    if (adaptive != null) {
      adaptive.onRunStart(task.startedAt(), workers.busy());
    }
  }

  /** Notes that tasks which have not ended within this time will be lost. */
  void finishWithin(long nanos) {
    if (adaptive != null) {
      adaptive.finishBy(clock.getAsLong() + nanos);
    }
  }

  /** Notes the end of a task or batch that the pool's own worker ran. It must have its outcome. */
  void onRunEnd(Task task, long now) {
    if (adaptive != null) {
      int successes = 0;
      for (Task item = task; item != null; item = item.nextInBatch()) {
        successes += item.outcome == OutcomeReason.COMPLETED ? 1 : 0;
      }
      adaptive.onRunEnd(task.startedAt(), now, successes);
    }
  }

  /** Must follow every change of the running or waiting tasks. */
  void update() {
    if (adaptive != null) {
      int waiting = status.paused ? 0 : queue.startable();
      adaptive.update(clock.getAsLong(), workers.busy(), waiting);
      if (status.limit != adaptive.limit()) {
        status.limit = adaptive.limit();
      }
      if (waiting > 0 && workers.isAtLimit()) {
        alarm.ringBy(adaptive.nextUpdate()); // in case no task ends
      }
    }
  }

  /**
   * Lets one more task start, because the running ones wait for it. Returns false if the limit is
   * not what holds it back.
   */
  boolean tryRaise() {
    if (adaptive == null || !workers.isAtLimit() || workers.busy() >= status.profile.maxSize()) {
      return false;
    }
    adaptive.raiseAbove(workers.busy());
    status.limit = adaptive.limit();
    return true;
  }

  PoolReport.Limit explain() {
    return new PoolReport.Limit(
        status.limit,
        adaptive == null
            ? "The limit is max-size, since growth is not adaptive."
            : adaptive.explain());
  }
}
