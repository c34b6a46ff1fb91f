package io.github.executorguard;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.AdaptiveOrder.Choice;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.TaskQueue.Standing;
import org.jspecify.annotations.Nullable;

/**
 * Applies the queue order: which waiting task runs next, which is dropped instead of started, and
 * which makes way when the pool is full. The pool's lock guards it.
 */
final class Selector {
  private final TaskQueue queue;
  private final Crew crew;
  private final Settlement settlement;
  private @Nullable AdaptiveOrder adaptive;

  Selector(TaskQueue queue, Crew crew, Settlement settlement) {
    this.queue = queue;
    this.crew = crew;
    this.settlement = settlement;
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
  void arriving(long now) {
    if (adaptive != null && queue.size() <= crew.free()) {
      adaptive.queueStarted(now);
    }
  }

  void ran(Envelope task, long nanos) {
    if (adaptive != null) {
      adaptive.ran(nanos, task.fate == Fate.TIMED_OUT);
    }
  }

  /** Drops a waiting task to make room, if the settings allow. Returns whether it did. */
  boolean evict(PoolProfile profile, int aboutToStart, long now) {
    boolean standing =
        adaptive != null
            && adaptive.evictsWhenFull(now, requireNonNull(profile.timeout()).toNanos());
    Envelope victim =
        standing || profile.rejection() == Rejection.DROP_OLDEST
            ? queue.victim(aboutToStart)
            : null;
    if (victim != null) {
      settlement.drop(victim, Fate.EVICTED, now);
    }
    return victim != null;
  }

  /** Removes and returns the task or batch to run next. */
  @Nullable Envelope take(long now) {
    for (Envelope oldest = queue.oldest(); oldest != null; oldest = queue.oldest()) {
      Choice choice = choose(oldest, now);
      Envelope chosen = choice == Choice.NEWEST ? requireNonNull(queue.newest()) : oldest;
      if (chosen.timeLeft(now) <= 0) {
        settlement.drop(chosen, Fate.EXPIRED, now);
      } else if (choice == Choice.SHED_OLDEST) {
        settlement.drop(chosen, Fate.SHED, now);
      } else {
        return queue.removeBatch(chosen, chosen.batcher == null ? 1 : chosen.batcher.maxSize());
      }
    }
    return null;
  }

  private Choice choose(Envelope oldest, long now) {
    if (adaptive == null
        || !oldest.isTimed()
        || requireNonNull(oldest.lane).standing != Standing.ORDINARY) {
      return Choice.OLDEST;
    }
    return adaptive.choose(now, oldest.timeout, oldest.timeLeft(now), queue.size(), crew.size());
  }
}
