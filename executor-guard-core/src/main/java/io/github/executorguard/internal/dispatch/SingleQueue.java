package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolReport;
import io.github.executorguard.internal.dispatch.AdaptiveOrder.Choice;
import io.github.executorguard.internal.dispatch.TaskQueue.Placement;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One queue in one order: which waiting task runs next, which is dropped instead of started, and
 * which is evicted. It is the whole queue of a pool that uses no keys, and otherwise that of one
 * key.
 */
final class SingleQueue implements WaitingTasks {
  private final TaskQueue queue;
  private final IntSupplier threads;
  private final IntSupplier freeThreads;
  private PoolProfile profile;
  private @Nullable AdaptiveOrder adaptive;

  /** The suppliers give the threads that serve this queue, and those of them that have no task. */
  SingleQueue(PoolProfile profile, TaskQueue queue, IntSupplier threads, IntSupplier freeThreads) {
    this.profile = profile;
    this.queue = queue;
    this.threads = threads;
    this.freeThreads = freeThreads;
    configure(profile);
  }

  @Override
  public void configure(PoolProfile changed) {
    if (changed.queueOrder() != QueueOrder.ADAPTIVE) {
      adaptive = null;
    } else if (adaptive == null) {
      adaptive = new AdaptiveOrder();
    }
    profile = changed;
  }

  @Override
  public int size() {
    return queue.size();
  }

  @Override
  public int startable() {
    return queue.size();
  }

  @Override
  public boolean hasShareFor(Task task, int unusedThreads) {
    return true;
  }

  @Override
  public void add(Task task, boolean startedThread) {
    if (adaptive != null && queue.size() <= freeThreads.getAsInt()) {
      adaptive.queueStarted(task.submittedAt);
    }
    queue.add(task, startedThread);
  }

  @Override
  public boolean prepareToBuffer(Task example) {
    if (adaptive == null) {
      queue.prepareFor(example);
    }
    return adaptive == null;
  }

  @Override
  public boolean replaceOldest(Task task, int aboutToStart, OutcomeRecorder outcomes) {
    long now = task.submittedAt;
    boolean overloaded =
        adaptive != null
            && adaptive.evictsWhenFull(now, requireNonNull(profile.timeout()).toNanos());
    boolean dropsOldest = profile.rejection() == Rejection.DROP_OLDEST;
    Task victim =
        overloaded || dropsOldest ? queue.evictionCandidate(aboutToStart, !dropsOldest) : null;
    if (victim != null) {
      queue.add(task, false);
      outcomes.drop(victim, OutcomeReason.EVICTED, now);
    }
    return victim != null;
  }

  @Override
  public void remove(Task task) {
    queue.remove(task);
  }

  @Override
  public @Nullable Task take(long now, OutcomeRecorder outcomes) {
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
    return adaptive.choose(
        now, oldest.timeout, oldest.timeLeft(now), queue.size(), threads.getAsInt());
  }

  @Override
  public void onRunEnd(Task task, long now) {
    if (adaptive != null) {
      adaptive.recordRun(now - task.startedAt, task.outcome == OutcomeReason.TIMED_OUT);
    }
  }

  @Override
  public @Nullable Task peek() {
    return queue.oldest();
  }

  @Override
  public @Nullable Task earliestDeadline() {
    return queue.earliestDeadline();
  }

  @Override
  public boolean waitsForKey(Task task) {
    return false;
  }

  @Override
  public boolean hasTaskBefore(int drainRound) {
    return queue.hasTaskBefore(drainRound);
  }

  @Override
  public List<Task> toList() {
    return queue.toList();
  }

  @Override
  public List<PoolReport.KeyUsage> busiestKeys(int max, long now) {
    return List.of();
  }
}
