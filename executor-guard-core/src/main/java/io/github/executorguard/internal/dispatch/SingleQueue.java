package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolReport;
import io.github.executorguard.internal.dispatch.TaskQueue.Placement;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One queue in one order: which waiting task runs next, which is dropped instead of started, and
 * which is evicted. It is the whole queue of a pool that uses no keys, and otherwise that of one
 * key.
 *
 * <p>While it is {@linkplain QueuePolicy overloaded}, it sheds a task that may well not finish in
 * the time that it has left, if a task with a better chance waits. An adaptive queue also sheds, at
 * any time, a task that will probably not finish.
 */
final class SingleQueue implements WaitingTasks {
  /** What a queue needs to know of the pool around it. */
  interface Server {
    /** Returns how many threads serve the queue. */
    int usable();

    /** Returns how many of those are ready to start a task. */
    int ready();

    /** Returns whether the pool is overloaded, and another queue could use a thread. */
    default boolean isWantedElsewhere() {
      return false;
    }

    /** Returns the run times to judge by, given the queue's own. */
    default RunTimes runTimes(RunTimes own) {
      return own;
    }
  }

  /** Tasks that arrived within 5% of the timeout of each other have about the same chance. */
  private static final int MARGIN_DIVISOR = 20;

  final RunTimes runTimes = new RunTimes();
  private final QueuePolicy policy = new QueuePolicy();
  private final TaskQueue queue;
  private final Server server;
  private PoolProfile profile;

  SingleQueue(PoolProfile profile, TaskQueue queue, Server server) {
    this.profile = profile;
    this.queue = queue;
    this.server = server;
  }

  @Override
  public void configure(PoolProfile changed) {
    profile = changed;
  }

  private boolean isAdaptive() {
    return profile.queueOrder() == QueueOrder.ADAPTIVE;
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
    if (queue.size() <= server.ready()) {
      policy.onQueueStart(task.submittedAt);
    }
    queue.add(task, startedThread);
  }

  @Override
  public boolean prepareToBuffer(Task example) {
    if (!isAdaptive()) {
      queue.prepareFor(example);
    }
    return !isAdaptive();
  }

  @Override
  public boolean hasClaimable() {
    Task oldest = queue.oldest();
    return oldest != null && oldest.isClaimable();
  }

  @Override
  public void copyClaimable(@Nullable Task[] target) {
    queue.copyClaimable(target);
  }

  @Override
  public boolean replaceOldest(Task task, int aboutToStart, OutcomeRecorder outcomes) {
    long now = task.submittedAt;
    boolean overloaded =
        isAdaptive()
            && policy.isNewestFirst(now, requireNonNull(profile.timeout()).toNanos(), true);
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
    if (task.list != null && task.ranOutOfTime()) {
      policy.onTimeout(task.submittedAt);
    }
    queue.remove(task);
  }

  @Override
  public @Nullable Task take(long now, OutcomeRecorder outcomes) {
    for (Task oldest = queue.oldest(); oldest != null; oldest = queue.oldest()) {
      Task chosen = oldest.timeLeft(now) <= 0 ? null : choose(oldest, now);
      if (chosen != null) {
        BatchHandler<?> batch = chosen.batchHandler();
        return queue.removeBatch(chosen, batch == null ? 1 : batch.maxSize);
      }
      outcomes.drop(
          oldest, oldest.timeLeft(now) <= 0 ? OutcomeReason.EXPIRED : OutcomeReason.SHED, now);
    }
    return null;
  }

  /** Returns the task to start, or null if the oldest should be shed first. */
  private @Nullable Task choose(Task oldest, long now) {
    if (!oldest.hasDeadline() || requireNonNull(oldest.list).placement != Placement.NORMAL) {
      return oldest;
    }
    long left = oldest.timeLeft(now);
    long margin = oldest.timeout() / MARGIN_DIVISOR;
    // A task that has hardly waited is never shed, so the pool notices when tasks recover.
    boolean hasWaited = left < oldest.timeout() - margin;
    RunTimes runs = server.runTimes(runTimes);
    // While the newest are served, the older ones do no harm, and they fill any gap in the
    // arrivals.
    boolean servesOldest = !isAdaptive() || !policy.isNewestFirst(now, oldest.timeout(), false);
    if (servesOldest
        && hasWaited
        && left < runs.enough()
        && isBetterTaskWaiting(left + margin, now)) {
      return null;
    }
    if (!isAdaptive()) {
      return oldest;
    }
    boolean hopeless = left < runs.tooShort();
    double backlog = queue.size() * runs.mean() / server.usable();
    boolean holdsTooMuch = hasWaited && (hopeless || backlog + runs.tooShort() > oldest.timeout());
    boolean newestFirst = policy.isNewestFirst(now, oldest.timeout(), holdsTooMuch);
    if (hasWaited && hopeless) {
      return null;
    }
    Task newest = requireNonNull(queue.newest());
    return newestFirst && newest.timeLeft(now) > 0 ? newest : oldest;
  }

  private boolean isBetterTaskWaiting(long timeLeft, long now) {
    return server.isWantedElsewhere()
        || (policy.isOverloaded() && requireNonNull(queue.newest()).timeLeft(now) > timeLeft);
  }

  @Override
  public void onRunEnd(Task task, long now) {
    if (profile.timeout() != null || profile.fair()) {
      runTimes.record(now - task.startedAt(), task.timeNeeded(now));
    }
    if (task.ranOutOfTime()) {
      policy.onTimeout(task.submittedAt);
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
