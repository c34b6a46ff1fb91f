package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.internal.dispatch.AdaptiveOrder.Choice;
import io.github.executorguard.internal.dispatch.TaskQueue.Placement;
import io.github.executorguard.internal.stats.OutcomeReason;
import org.jspecify.annotations.Nullable;

/**
 * Applies the queue order: which waiting task runs next, which is dropped instead of started, and
 * which is evicted when the pool is full. The pool's lock guards it.
 */
final class TaskSelector {
  private final TaskQueue queue;
  private final WorkerSet workers;
  private final OutcomeRecorder outcomes;
  private @Nullable AdaptiveOrder adaptive;

  TaskSelector(TaskQueue queue, WorkerSet workers, OutcomeRecorder outcomes) {
    this.queue = queue;
    this.workers = workers;
    this.outcomes = outcomes;
  }

  void configure(PoolProfile profile) {
    if (profile.queueOrder() != QueueOrder.ADAPTIVE) {
      adaptive = null;
    } else if (adaptive == null) {
      adaptive = new AdaptiveOrder();
    }
  }

  boolean isFifo() {
    return adaptive == null;
  }

  /** Called before a task joins the queue. */
  void beforeEnqueue(long now) {
    if (adaptive != null && queue.size() <= workers.free()) {
      adaptive.queueStarted(now);
    }
  }

  void recordRun(Task task, long nanos) {
    if (adaptive != null) {
      adaptive.recordRun(nanos, task.outcome == OutcomeReason.TIMED_OUT);
    }
  }

  /** Drops a waiting task to make room, if the settings allow. Returns whether it did. */
  boolean evict(PoolProfile profile, int aboutToStart, long now) {
    boolean overloaded =
        adaptive != null
            && adaptive.evictsWhenFull(now, requireNonNull(profile.timeout()).toNanos());
    boolean dropsOldest = profile.rejection() == Rejection.DROP_OLDEST;
    Task victim =
        overloaded || dropsOldest ? queue.evictionCandidate(aboutToStart, !dropsOldest) : null;
    if (victim != null) {
      outcomes.drop(victim, OutcomeReason.EVICTED, now);
    }
    return victim != null;
  }

  /** Removes and returns the task or batch to run next. */
  @Nullable Task take(long now) {
    for (Task oldest = queue.oldest(); oldest != null; oldest = queue.oldest()) {
      Choice choice = choose(oldest, now);
      Task chosen = choice == Choice.NEWEST ? requireNonNull(queue.newest()) : oldest;
      if (chosen.timeLeft(now) <= 0) {
        outcomes.drop(chosen, OutcomeReason.EXPIRED, now);
      } else if (choice == Choice.SHED_OLDEST) {
        outcomes.drop(chosen, OutcomeReason.SHED, now);
      } else {
        return queue.removeBatch(
            chosen, chosen.batchHandler == null ? 1 : chosen.batchHandler.maxSize);
      }
    }
    return null;
  }

  private Choice choose(Task oldest, long now) {
    if (adaptive == null
        || !oldest.hasDeadline()
        || requireNonNull(oldest.list).placement != Placement.NORMAL) {
      return Choice.OLDEST;
    }
    return adaptive.choose(now, oldest.timeout, oldest.timeLeft(now), queue.size(), workers.size());
  }
}
