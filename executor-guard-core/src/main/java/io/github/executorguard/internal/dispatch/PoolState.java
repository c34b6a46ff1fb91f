package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import io.github.executorguard.internal.stats.RollingStats;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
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
 */
final class PoolState {
  final WorkerSet workers;
  final RollingStats stats;
  final Alarm alarm;
  private final TaskQueue queue = new TaskQueue();
  private final Map<Task, CountDownLatch> blocked = new LinkedHashMap<>();
  private final List<Runnable> pauseCallbacks = new ArrayList<>();
  private final Dispatcher dispatcher;
  private final PoolLock lock;
  private final SubmissionBuffer buffer;
  private final PoolRuntime runtime;
  private final PoolStatus status;
  private final PoolCounters counters;
  private final OutcomeRecorder outcomes;
  private final TaskSelector selector;
  private final Timeouts timeouts;

  PoolState(Dispatcher dispatcher, PoolLock lock, SubmissionBuffer buffer, PoolRuntime runtime) {
    this.dispatcher = dispatcher;
    this.lock = lock;
    this.buffer = buffer;
    this.runtime = runtime;
    status = dispatcher.status();
    counters = dispatcher.counters();
    workers = new WorkerSet(lock);
    outcomes = new OutcomeRecorder(status, counters, queue, lock, runtime);
    selector = new TaskSelector(queue, workers, outcomes);
    alarm = new Alarm(dispatcher::now, time -> lock.defer(() -> dispatcher.scheduleAlarm(time)));
    timeouts = new Timeouts(queue, workers, outcomes, alarm);
    stats =
        new RollingStats(
            counters,
            dispatcher.now(),
            (second, endedAt) -> lock.defer(() -> runtime.onSecondEnd(second, endedAt)));
    selector.configure(status.profile);
  }

  // Admission

  boolean offer(Task task) {
    countSubmitted(task);
    return tryAdmit(task) || applyRejectionPolicy(task);
  }

  void countSubmitted(Task task) {
    stats.advance(task.submittedAt);
    counters.countSubmitted();
  }

  void refuse(Task task, OutcomeReason outcome) {
    outcomes.refuse(task, outcome);
  }

  CountDownLatch block(Task task) {
    CountDownLatch latch = new CountDownLatch(tryAdmit(task) ? 0 : 1);
    if (latch.getCount() > 0) {
      blocked.put(task, latch);
    }
    return latch;
  }

  void unblock(Task task) {
    if (blocked.remove(task) != null) {
      outcomes.refuse(
          task, status.closed ? OutcomeReason.REJECTED_SHUTDOWN : OutcomeReason.REJECTED_FULL);
    }
  }

  boolean startOnCaller(Worker caller, Task task) {
    if (tryAdmit(task)) {
      return false;
    }
    workers.add(caller);
    workers.assign(caller, task, dispatcher.now());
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
      outcomes.refuse(task, OutcomeReason.REJECTED_SHUTDOWN);
      return true;
    }
    if (!Bounds.hasRoom(profile, slotsTaken())) {
      return false;
    }
    boolean startsThread = Bounds.roomWithoutNewThread(profile, workers.size(), slotsTaken()) <= 0;
    enqueue(task, startsThread && !status.paused);
    if (startsThread) {
      startWorker(task);
    }
    rebalance();
    long room =
        Bounds.roomWithoutNewThread(profile, workers.size(), slotsTaken() + workers.stuck());
    if (room > 0 && task.batchHandler == null && selector.isFifo() && !workers.needsWakeUp()) {
      buffer.open(task, room);
    }
    return true;
  }

  private void enqueue(Task task, boolean atFront) {
    selector.beforeEnqueue(task.submittedAt);
    queue.add(task, atFront);
    timeouts.watch(task);
  }

  /** Handles a task that found the pool full. Returns false if that needs the caller's thread. */
  private boolean applyRejectionPolicy(Task task) {
    counters.countSaturated();
    if (selector.evict(status.profile, freeWorkers(), task.submittedAt)) {
      queue.add(task, false);
      timeouts.watch(task);
    } else if (task.kind != Task.Kind.NON_BLOCKING && Bounds.holdsCallersWhenFull(status.profile)) {
      return false;
    } else {
      outcomes.refuseAsFull(task);
    }
    return true;
  }

  // Workers

  @Nullable Task take(Worker worker, long now) {
    boolean mayWork = !status.paused && workers.size() <= status.profile.maxSize();
    Task task = mayWork ? select(worker, now) : null;
    if (task == null && buffer.isOpen()) {
      drainBuffer();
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
    Task task = selector.take(now);
    if (task != null) {
      workers.assign(worker, task, now);
    }
    return task;
  }

  boolean finish(Worker worker, OutcomeReason outcome, @Nullable Object result, long now) {
    if (buffer.isStale(now)) {
      drainBuffer();
    }
    stats.advance(now);
    Task task = requireNonNull(worker.task);
    boolean settledHere = outcomes.finish(worker, outcome, result, now);
    recordRun(worker, task, now);
    workers.release(worker);
    if (settledHere
        && task.future == null
        && outcome == OutcomeReason.COMPLETED
        && !worker.isCaller
        && queue.size() > 0) {
      take(worker, now);
      return false;
    }
    rebalance();
    return settledHere;
  }

  private void recordRun(Worker worker, Task task, long now) {
    long runNanos = now - worker.startedAt;
    stats.recordRun(worker.startedAt - task.submittedAt, runNanos);
    for (Task item = task.next; item != null; item = item.next) {
      stats.recordRun(worker.startedAt - item.submittedAt, runNanos);
      stats.recordJoinedBatch();
    }
    if (worker.isCaller) {
      stats.recordRunOnCaller();
    }
    selector.recordRun(task, runNanos);
  }

  private void startWorker(@Nullable Task cause) {
    Worker worker = new Worker(dispatcher, false);
    workers.add(worker);
    lock.defer(() -> dispatcher.startThread(worker, cause));
  }

  /**
   * Other workers take over. If there are none, the task that needed the thread is refused, and the
   * alarm tries again for the rest. Returns whether the task was refused.
   */
  boolean onThreadStartFailure(Worker worker, @Nullable Task cause, Throwable failure) {
    workers.remove(worker);
    boolean refused = workers.size() == 0 && cause != null && cause.list != null;
    if (refused) {
      outcomes.refuseAsFull(requireNonNull(cause)).initCause(failure);
    }
    if (queue.size() > 0 || !blocked.isEmpty()) {
      workers.wakeOne();
      alarm.ringSoon();
      publishGauges();
    } else {
      rebalance();
    }
    return refused;
  }

  // Settings and lifecycle

  boolean expireSome() {
    long now = dispatcher.now();
    stats.advance(now);
    workers.markStuckCallbacks();
    boolean done = timeouts.expire(now, status.profile.interruptOnTimeout());
    rebalance();
    return done;
  }

  void reconfigure(PoolProfile changed) {
    status.profile = changed;
    selector.configure(changed);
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
    status.paused = !status.closed;
    pauseCallbacks.add(callback);
  }

  void resume() {
    status.paused = false;
    workers.wakeAll();
  }

  void close() {
    status.closed = true;
    status.paused = false;
    blocked.values().forEach(latch -> lock.defer(latch::countDown));
  }

  void loseAll() {
    outcomes.loseAll(workers.running(), dispatcher.now());
  }

  boolean isIdle() {
    return queue.size() == 0
        && blocked.isEmpty()
        && workers.areAllIdle()
        && outcomes.areAllLossesReported();
  }

  // The invariants

  void drainBuffer() {
    if (buffer.isOpen()) {
      buffer.closeAndDrain(task -> enqueue(task, false));
      publishGauges();
    }
  }

  void rebalance() {
    if (workers.needsWakeUp()) {
      drainBuffer();
    }
    if (!blocked.isEmpty() && !status.closed) {
      admitBlocked();
    }
    if (queue.size() > 0) {
      ensureWorkerForQueue();
    } else if (status.closed) {
      workers.wakeAll();
      if (workers.isEmpty()) {
        lock.defer(runtime::onTerminated);
      }
    }
    if (workers.allFreeAreInCallbacks()
        && !status.paused
        && (queue.size() > 0 || buffer.isOpen())) {
      alarm.ringSoon();
    }
    if (!pauseCallbacks.isEmpty() && workers.busy() == 0) {
      for (Runnable callback : pauseCallbacks) {
        lock.defer(() -> UserCode.runSafely("A stop callback", callback));
      }
      pauseCallbacks.clear();
    }
    publishGauges();
  }

  /** Gives room to the task itself, so none is lost if its caller gives up at the same moment. */
  private void admitBlocked() {
    Iterator<Map.Entry<Task, CountDownLatch>> waiters = blocked.entrySet().iterator();
    while (waiters.hasNext() && Bounds.hasRoom(status.profile, slotsTaken())) {
      Map.Entry<Task, CountDownLatch> waiter = waiters.next();
      enqueue(waiter.getKey(), false);
      lock.defer(waiter.getValue()::countDown);
      waiters.remove();
    }
  }

  private void ensureWorkerForQueue() {
    int wanted = Bounds.threadsFor(status.profile, slotsTaken() + workers.stuck());
    while (workers.size() < wanted) {
      startWorker(null);
    }
    if (!status.paused) {
      workers.wakeOne();
    }
    Task deadlocked = workers.findDeadlockedTask();
    if (deadlocked != null) {
      outcomes.drop(deadlocked, OutcomeReason.DEADLOCKED, dispatcher.now());
      rebalance();
    }
  }

  private void publishGauges() {
    // A task that a free worker is about to take does not count as queued.
    int backlog = queue.size() - freeWorkers();
    int active = workers.size() - workers.free();
    counters.setGauges(workers.size(), active, backlog - buffer.drained());
    stats.recordGauges(active, Math.max(0, backlog));
  }

  private int freeWorkers() {
    return status.paused ? 0 : workers.free();
  }

  private long slotsTaken() {
    return (long) workers.busy() + queue.size();
  }
}
