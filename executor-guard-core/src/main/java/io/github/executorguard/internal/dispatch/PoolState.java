package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import io.github.executorguard.internal.stats.RollingStats;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's state machine. Not thread-safe: the {@link Dispatcher} calls it under the pool's lock.
 *
 * <pre>
 *           +-> refused
 *   offered +-> blocked -+-> refused
 *           |            v
 *           +-------> queued -+-> dropped, cancelled
 *           |                 v
 *           +-> caller -> running -> completed, failed, cancelled, abandoned
 * </pre>
 *
 * <p>The first thread that finds a task unsettled settles it, so a race between finishing,
 * cancelling, timing out and closing has one winner.
 *
 * <p>A slot is a waiting task or a busy worker. A worker frees its slot before it completes the
 * future. An abandoned task keeps its slot until it returns.
 *
 * <p>Every change ends in {@link #rebalance}, which restores two invariants: no caller is blocked
 * while there is room, and waiting work has a worker on its way. A worker that is running a
 * future's callbacks counts as on its way, until the alarm finds that it is stuck there.
 * Rebalancing works from the state alone, so if it fails for lack of memory or of a thread, the
 * alarm repeats it.
 */
final class PoolState {

  final WorkerSet workers;
  final RollingStats stats;
  final WaitingTasks queue;
  final LimitUpdater limit;
  final PendingWork pending;
  private final BlockedTasks blocked;
  private final List<Runnable> pauseCallbacks = new ArrayList<>();

  @SuppressWarnings("UnnecessaryLambda") // made once, so that draining needs no memory
  private final Consumer<Task> enqueueAtBack = task -> enqueue(task, false);

  @SuppressWarnings("UnnecessaryLambda") // likewise
  private final ClaimBuffer.Claims applyClaim = this::applyClaim;

  private final Dispatcher dispatcher;
  private final AfterUnlock afterUnlock;
  private final SubmissionBuffer buffer;
  private final ClaimBuffer claims;
  private final PoolRuntime runtime;
  private final PoolStatus status;
  private final PoolCounters counters;
  private final OutcomeRecorder outcomes;

  private final Alarm alarm;
  private final Timeouts timeouts;
  private long arrivals;

  PoolState(
      Dispatcher dispatcher,
      AfterUnlock afterUnlock,
      SubmissionBuffer buffer,
      ClaimBuffer claims,
      PoolRuntime runtime) {
    this.dispatcher = dispatcher;
    this.afterUnlock = afterUnlock;
    this.buffer = buffer;
    this.claims = claims;
    this.runtime = runtime;
    status = dispatcher.status();
    counters = dispatcher.counters();
    workers = new WorkerSet(status, afterUnlock);
    PoolProfile profile = status.profile;
    LongSupplier sequence = () -> arrivals++;
    queue =
        profile.fair() || profile.ordered()
            ? new KeyedQueue(profile, sequence)
            : new SingleQueue(profile, new TaskQueue(sequence), workers);
    blocked = new BlockedTasks(queue instanceof KeyedQueue);
    outcomes = new OutcomeRecorder(status, counters, queue, afterUnlock);

    pending = new PendingWork(workers, queue, blocked, afterUnlock);
    alarm = new Alarm(dispatcher::now, afterUnlock);
    timeouts = new Timeouts(queue, workers, outcomes, alarm);
    limit = new LimitUpdater(status, workers, queue, alarm, dispatcher::now);
    stats =
        new RollingStats(
            counters,
            dispatcher.now(),
            (second, endedAt) -> afterUnlock.run(() -> runtime.onSecondEnd(second, endedAt)));
  }

  // Admission

  boolean offer(Task task) {
    countSubmitted(task);
    return tryAdmit(task) || applyRejectionPolicy(task);
  }

  private void countSubmitted(Task task) {
    if (!task.counted) {
      stats.advance(task.submittedAt);
      counters.countSubmitted();
      task.counted = true;
    }
  }

  void refuse(Task task, OutcomeReason outcome) {
    if (task.outcome == null && task.list == null && task.worker == null) {
      countSubmitted(task);
      blocked.remove(task);
      if (status.closed && outcome.isLoss()) {
        outcomes.refuse(task, OutcomeReason.REJECTED_SHUTDOWN, null);
      } else if (outcome == OutcomeReason.REJECTED_FULL && !isFull() && !hasShareFor(task)) {
        outcomes.refuse(task, OutcomeReason.REJECTED_KEY_LIMIT, null);
      } else {
        outcomes.refuse(task, outcome, null);
      }
      rebalance();
    }
  }

  CountDownLatch block(Task task) {
    CountDownLatch latch = new CountDownLatch(1);
    if (tryAdmit(task)) {
      latch.countDown();
    } else {
      blocked.add(task, latch);
    }
    return latch;
  }

  boolean startOutsidePool(Worker worker, Task task) {
    if (tryAdmit(task)) {
      return false;
    }
    workers.addUnpooled(worker);
    workers.assign(worker, task, dispatcher.now());
    timeouts.watch(task);
    return true;
  }

  boolean cancel(Task task, boolean interrupt) {
    outcomes.cancel(task, interrupt);
    rebalance();
    return task.outcome != null;
  }

  /** Accepts the task, or refuses it if the pool is closed. Returns false if the pool is full. */
  private boolean tryAdmit(Task task) {
    PoolProfile profile = status.profile;
    if (status.closed) {
      outcomes.refuse(task, OutcomeReason.REJECTED_SHUTDOWN, null);
      return true;
    }
    if (isFull() || !hasShareFor(task)) {
      return false;
    }
    boolean startsThread =
        workers.size() < status.limit
            && Bounds.roomWithoutNewThread(profile, workers.size(), slotsTaken()) <= 0;
    enqueue(task, startsThread && !status.paused);
    try {
      if (startsThread) {
        startWorker(task);
      }
      rebalance();
      openBufferAfter(task);
    } catch (OutOfMemoryError e) {
      alarm.ringSoon();
    }
    return true;
  }

  private void openBufferAfter(Task task) {
    long room =
        Bounds.roomWithoutNewThread(status.profile, workers.size(), slotsTaken() + workers.stuck());
    if (room > 0
        && task.batchHandler() == null
        && !limit.isAdaptive() // it must see every task that waits
        && !workers.needsWakeUp()
        && queue.prepareToBuffer(task)) {
      buffer.open(task, room);
    }
  }

  private void enqueue(Task task, boolean atFront) {

    queue.add(task, atFront);
    timeouts.watch(task);
  }

  /**
   * Handles a task that found the pool, or its key's share, full. Returns false if that needs the
   * caller's thread.
   */
  private boolean applyRejectionPolicy(Task task) {
    boolean full = isFull();
    if (full) {
      counters.countSaturated();
    }
    if (queue.replaceOldest(task, freeWorkers(), outcomes)) {
      timeouts.watch(task);
    } else if (task.kind().mayHoldCaller() && Bounds.holdsCallersWhenFull(status.profile)) {
      return false;
    } else {
      outcomes.refuseForRoom(task, full, null);
    }
    return true;
  }

  // Workers

  @Nullable Task take(Worker worker, long now) {
    applyClaims();
    boolean mayWork =
        worker.pooled
            && !status.paused
            && workers.size() <= status.profile.maxSize()
            && !workers.isAtLimit();
    Task task = mayWork ? select(worker, now) : null;
    if (task == null && buffer.isOpen()) {
      drainBuffers();
      task = mayWork ? select(worker, now) : null;
    }
    if (task == null) {
      workers.idleOrRemove(worker, status.profile, queue.size() > 0, status.closed, now);
    }
    rebalance();
    return task;
  }

  private @Nullable Task select(Worker worker, long beforeLock) {
    // The time from before the lock is good enough for statistics, but not for a deadline.
    long now = queue.earliestDeadline() == null ? beforeLock : dispatcher.now();
    Task task = queue.take(now, outcomes);
    if (task != null) {
      workers.assign(worker, task, now);
      limit.onRunStart(task);
      timeouts.watch(task);
    }
    return task;
  }

  boolean finish(Worker worker, OutcomeReason outcome, @Nullable Object result, long now) {
    applyClaims();
    if (buffer.isStale(now)) {
      drainBuffers();
    }
    stats.advance(now);
    Task task = requireNonNull(worker.task);
    boolean settledHere = outcomes.finish(worker, outcome, result, now);
    recordRun(worker, task, now);
    workers.release(worker);
    if (settledHere
        && !task.hasFuture()
        && outcome == OutcomeReason.COMPLETED
        && worker.pooled
        && queue.startable() > 0) {
      openClaimsAfter(take(worker, now), now);
      return false;
    }
    rebalance();
    return settledHere;
  }

  private void openClaimsAfter(@Nullable Task started, long now) {
    if (started != null
        && started.isClaimable()
        && queue.hasClaimable()
        && blocked.isEmpty() // they must get each slot that comes free
        && !limit.isAdaptive()) {
      try {
        claims.open(queue, now);
      } catch (OutOfMemoryError ignored) {
        // Workers take the lock instead.
      }
    }
  }

  private void applyClaims() {
    if (claims.isOpen()) {
      claims.close(applyClaim);
      publishGauges();
    }
  }

  private void applyClaim(int workerIndex, Task next, long at) {
    Worker worker = workers.get(workerIndex);
    Task completed = requireNonNull(worker.task);
    outcomes.finishClaimed(completed);
    recordRun(worker, completed, at);
    queue.remove(next);
    workers.reassign(worker, next, at);
    timeouts.watch(next);
  }

  private void recordRun(Worker worker, Task task, long now) {
    long runNanos = now - task.startedAt();
    stats.recordRun(task.startedAt() - task.submittedAt, runNanos);
    for (Task item = task.nextInBatch(); item != null; item = item.nextInBatch()) {
      stats.recordRun(task.startedAt() - item.submittedAt, runNanos);
      stats.recordJoinedBatch();
    }
    if (worker.everPooled) {
      limit.onRunEnd(task, now);
    }
    if (!worker.pooled) {
      stats.recordRunOnCaller();
    }
    queue.onRunEnd(task, now);
  }

  private void startWorker(@Nullable Task cause) {
    Worker worker = new Worker(dispatcher, false);
    workers.addPooled(worker);
    worker.startedFor = cause;
    afterUnlock.startThread(worker);
  }

  /**
   * Other workers take over. If there are none, the task that needed the thread is refused, and the
   * alarm tries again for the rest.
   */
  void onThreadStartFailure(Worker worker, @Nullable Task cause, Throwable failure) {
    workers.remove(worker);
    if (workers.size() == 0 && cause != null && cause.list != null) {
      outcomes.refuseForRoom(cause, true, failure);
    }
    if (queue.size() > 0 || !blocked.isEmpty()) {
      workers.wakeOne();
      alarm.ringSoon();
      publishGauges();
    } else {
      rebalance();
    }
  }

  boolean tryAddWorkerFor(Task task) {
    if (task.list == null || queue.waitsForKey(task)) {
      return false;
    }
    if (limit.tryRaise()) {
      rebalance();
      return true;
    }
    boolean grows = workers.size() < status.profile.maxSize();
    if (grows) {
      startWorker(null);
      publishGauges();
    }
    return grows || workers.hasWorkerComing();
  }

  void dropDeadlocked(Task task) {
    if (task.list != null && task.kind() != TaskKind.MUST_RUN) {
      outcomes.drop(task, OutcomeReason.DEADLOCKED, dispatcher.now());
    }
  }

  // Time

  long tick() {
    if (alarm.timeLeft(dispatcher.now()) == 0) {
      alarm.unset();
      expireSome();
    }
    if (workers.total() == 0 && queue.size() == 0 && blocked.isEmpty()) {
      alarm.unset();
      return Dispatcher.NO_TIMER;
    }
    return alarm.timeLeft(dispatcher.now());
  }

  boolean expireSome() {
    long now = dispatcher.now();
    stats.advance(now);
    workers.checkCallbacks(queue.startable() > 0 && !status.paused, now);
    boolean done = timeouts.expire(now, status.profile.interruptOnTimeout());
    rebalance();
    return done;
  }

  // Settings and lifecycle

  void reconfigure(PoolProfile changed) {
    queue.configure(changed);
    limit.configure(changed);
    status.profile = changed;
    workers.wakeAll();
  }

  int prestart(int max) {
    int started = 0;
    while (started < max && !status.closed && workers.size() < status.profile.coreSize()) {
      startWorker(null);
      started++;
    }
    publishGauges();
    return started;
  }

  void pause(Runnable callback) {
    pauseCallbacks.add(callback);
    status.paused = !status.closed;
  }

  void resume() {
    status.paused = false;
    workers.wakeAll();
  }

  void close() {
    status.closed = true;
    status.paused = false;
    blocked.releaseCallers();
  }

  void loseAll(PoolRejectedException exception) {
    long now = dispatcher.now();
    for (Task task = queue.peek(); task != null; task = queue.peek()) {
      outcomes.drop(task, OutcomeReason.DROPPED_SHUTDOWN, now);
      task.result = exception;
    }
    for (int i = 0; i < workers.total(); i++) {
      Worker worker = workers.get(i);
      if (worker.task != null && worker.task.outcome == null && !worker.closingApplication) {
        outcomes.abandon(worker, OutcomeReason.ABANDONED_SHUTDOWN, true, now);
      }
    }
  }

  boolean isTerminated() {
    return status.closed && queue.size() == 0 && workers.total() == 0;
  }

  // The invariants

  void drainBuffers() {
    applyClaims();
    if (buffer.isOpen()) {
      buffer.closeAndDrain(enqueueAtBack);
      publishGauges();
    }
  }

  void rebalance() {
    try {
      restoreInvariants();
    } catch (OutOfMemoryError e) {
      alarm.ringSoon();
    }
    publishGauges();
  }

  private void restoreInvariants() {
    if (workers.needsWakeUp()) {
      drainBuffers();
    }
    if (!blocked.isEmpty() && !status.closed) {
      blocked.admit(() -> !isFull(), this::hasShareFor, enqueueAtBack);
    }
    limit.update();
    if (queue.size() > 0) {
      ensureWorkerForQueue();
    } else if (status.closed) {
      workers.wakeAll();
      if (workers.total() == 0) {
        afterUnlock.onTerminated();
      }
    }
    if (workers.allFreeAreInCallbacks()
        && !status.paused
        && (queue.startable() > 0 || buffer.isOpen())) {
      alarm.ringSoon();
    }
    while (!pauseCallbacks.isEmpty() && workers.busy() == 0) {
      Runnable callback = pauseCallbacks.getFirst();
      afterUnlock.run(() -> runtime.runPauseCallback(callback));
      pauseCallbacks.removeFirst();
    }
  }

  private void ensureWorkerForQueue() {
    int wanted = Bounds.threadsFor(status.profile, slotsTaken() + workers.stuck());
    while (workers.size() < wanted && workers.size() - workers.stuck() < status.limit) {
      startWorker(null);
    }
    if (!status.paused && queue.startable() > 0) {
      workers.wakeOne();
    }
  }

  private void publishGauges() {
    // A task that a free worker is about to take does not count as queued.
    int backlog =
        queue.size()
            - (queue.startable() < queue.size()
                ? Math.min(queue.startable(), freeWorkers())
                : freeWorkers());
    int active = workers.size() - workers.free();
    counters.setGauges(workers.size(), active, backlog - buffer.drained() + claims.applied());
    stats.recordGauges(active, Math.max(0, backlog));
  }

  private boolean isFull() {
    return !Bounds.hasRoom(status.profile, slotsTaken());
  }

  private boolean hasShareFor(Task task) {
    return queue.hasShareFor(task, Math.max(0, status.profile.maxSize() - workers.busy()));
  }

  private int freeWorkers() {
    return status.paused ? 0 : workers.ready();
  }

  private long slotsTaken() {
    return (long) workers.busy() + queue.size();
  }
}
