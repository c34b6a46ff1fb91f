package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.PoolReport;
import io.github.executorguard.Reason;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import io.github.executorguard.internal.stats.SecondStats;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread-safe entry to a pool's {@link PoolState}. Each method is one change, made under one
 * short lock. It starts no thread and runs no task.
 *
 * <p>The state may lag behind two buffers. The newest tasks may still be in the {@link
 * SubmissionBuffer}, and the oldest may have been started through the {@link ClaimBuffer}. Every
 * method drains both first, except that a worker's methods may leave the submissions. Those methods
 * only free slots, so they drain them just when the queue is empty, or when a worker is idle and
 * none is waking.
 *
 * <p>When the heap is full, a method either throws before it has changed anything, or completes.
 * The methods that a pool needs in order to go on take the lock without a lambda, and never throw.
 */
public final class Dispatcher {
  /** What {@link #tick} returns when the pool needs no timer. */
  public static final long NO_TIMER = -1;

  /**
   * How soon after a task's start {@link #tick} is due at the latest, so that a stuck one is seen.
   */
  public static final long WATCH_INTERVAL = TimeUnit.SECONDS.toNanos(1);

  final PoolLock lock;
  private final SubmissionBuffer buffer = new SubmissionBuffer();
  private final ClaimBuffer claims = new ClaimBuffer();
  private final PoolCounters counters = new PoolCounters(buffer::pushed, claims::claimed);
  private final PoolStatus status;
  private final LongSupplier clock;
  private final RunningTasks running;

  @GuardedBy("lock")
  private final PoolState state;

  public Dispatcher(PoolProfile profile, LongSupplier clock, PoolRuntime runtime) {
    this.status = new PoolStatus(profile);
    this.clock = clock;
    this.running = new RunningTasks(clock);
    AfterUnlock afterUnlock = new AfterUnlock(this, runtime);
    this.lock = new PoolLock(afterUnlock);
    this.state = new PoolState(this, afterUnlock, buffer, claims, runtime);
  }

  public PoolStatus status() {
    return status;
  }

  public PoolProfile profile() {
    return status.profile;
  }

  public PoolCounters counters() {
    return counters;
  }

  public RunningTasks running() {
    return running;
  }

  public long now() {
    return clock.getAsLong();
  }

  // For submitters

  /**
   * Counts a new task, and accepts or refuses it. Returns false if the pool is full and its policy
   * needs the caller's thread: {@link #block}, {@link #startOutsidePool} or {@link #refuse} must
   * follow.
   */
  public boolean offer(Task task) {
    // A batch must take every item that waits, so items skip the buffer.
    if (task.batchHandler() == null && buffer.push(task)) {
      return true;
    }
    lock.lock();
    try {
      state.drainBuffers();
      return state.offer(task);
    } finally {
      lock.unlock();
    }
  }

  /** Settles a task during its submitting call, unless the pool has accepted or settled it. */
  public void refuse(Task task, OutcomeReason outcome) {
    lock.lock();
    try {
      state.drainBuffers();
      state.refuse(task, outcome);
    } finally {
      lock.unlock();
    }
  }

  /** Returns a latch that opens when the caller can stop waiting. {@link #refuse} must follow. */
  public CountDownLatch block(Task task) {
    return compute(pool -> pool.block(task));
  }

  /**
   * Starts the task on a thread that is not pooled, unless there is room now. Returns whether it
   * did.
   */
  public boolean startOutsidePool(Worker worker, Task task) {
    return compute(pool -> pool.startOutsidePool(worker, task));
  }

  /** Returns whether the task is now settled, by this call or before it. */
  boolean cancel(Task task, boolean interrupt) {
    boolean settled = compute(pool -> pool.cancel(task, interrupt));
    Worker worker = task.worker;
    if (worker != null) {
      worker.interruptIfRequested();
    }
    return settled;
  }

  /** Counts a task as cancelled if it is still queued, and returns whether it was. */
  public boolean withdraw(Task task) {
    return compute(pool -> task.list != null && pool.cancel(task, false));
  }

  // For workers

  /** Gives a worker its next task. If there is none, the worker is now idle or has left. */
  public @Nullable Task take(Worker worker) {
    long now = now();
    lock.lock();
    try {
      return state.take(worker, now);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Settles a worker's task, unless that was done while it ran, and frees the slot. Returns whether
   * the worker must complete the future. If there is no future, the worker may already have its
   * next task when this returns.
   */
  public boolean finish(Worker worker, OutcomeReason outcome, @Nullable Object result, long now) {
    lock.lockAfterRun(now - requireNonNull(worker.task).startedAt());
    try {
      return state.finish(worker, outcome, result, now);
    } finally {
      lock.unlock();
    }
  }

  /**
   * As {@link #finish}, for a task that has no future and has completed. Returns the worker's next
   * task if it came from the {@link ClaimBuffer}; {@link Worker#task} shows that one only later.
   */
  public @Nullable Task complete(Worker worker, Task task, long now) {
    Task next = claims.claim(worker, task, now);
    if (next != null) {
      return next;
    }
    lock.lock();
    try {
      // The worker that held the lock may have opened the buffer again.
      next = claims.claim(worker, task, now);
      if (next == null) {
        var _ = state.finish(worker, OutcomeReason.COMPLETED, null, now);
      }
      return next;
    } finally {
      lock.unlock();
    }
  }

  /** Removes a worker whose thread is ending, for whatever reason. */
  public void leave(Worker worker) {
    lock.lock();
    try {
      state.drainBuffers();
      state.workers.remove(worker);
      state.rebalance();
    } finally {
      lock.unlock();
    }
  }

  /** Has a worker leave when its task ends, and another take its place. */
  public void replace(Worker worker) {
    update(pool -> pool.workers.unpool(worker));
  }

  /** Stops waiting for a worker whose task is closing the application, and never interrupts it. */
  public void excludeFromClose(Worker worker) {
    worker.closingApplication = true;
    replace(worker);
  }

  void onThreadStartFailure(Worker worker, @Nullable Task cause, Throwable failure) {
    lock.lock();
    try {
      state.drainBuffers();
      state.onThreadStartFailure(worker, cause, failure);
    } finally {
      lock.unlock();
    }
  }

  // For the deadlock detector

  boolean isQueued(Task task) {
    return compute(pool -> task.list != null);
  }

  /**
   * Adds the workers that the task depends on. Returns false if it is settled, or if one of them is
   * not waiting. A pool's workers are added only once.
   */
  boolean addWaitingWorkers(Task task, Collection<Worker> workers, Set<Dispatcher> poolsSeen) {
    return compute(pool -> {
      if (task.outcome != null) {
        return false;
      }
      if (task.worker != null) {
        return workers.add(task.worker);
      }
      if (task.list != null && pool.queue.waitsForKey(task)) {
        return workers.addAll(pool.workers.runningKey(task.key()));
      }
      return task.list != null && (!poolsSeen.add(this) || pool.workers.addIfAllWaiting(workers));
    });
  }

  /**
   * Starts one more worker, if the task waits for one and the pool may grow. Returns whether it
   * did.
   */
  boolean tryAddWorkerFor(Task task) {
    return compute(pool -> pool.tryAddWorkerFor(task));
  }

  void dropDeadlocked(Task task) {
    update(pool -> pool.dropDeadlocked(task));
  }

  // For the timer

  /**
   * Does what is due, and returns the nanoseconds until the next call is needed: {@code
   * Long.MAX_VALUE} if only a wake-up calls for one, or {@link #NO_TIMER}.
   */
  public long tick() {
    lock.lock();
    try {
      state.drainBuffers();
      return state.tick();
    } finally {
      lock.unlock();
    }
  }

  // For the pool's owner

  /** Fails the tasks whose time is up, without waiting for the alarm. */
  public void expire() {
    boolean done = false;
    while (!done) {
      done = compute(PoolState::expireSome);
    }
  }

  /** Applies new settings. Accepted tasks stay, with the deadlines that they have. */
  public void reconfigure(PoolProfile changed) {
    update(pool -> pool.reconfigure(changed));
  }

  /** Starts at most this many core threads, and returns how many it started. */
  public int prestart(int max) {
    return compute(pool -> pool.prestart(max));
  }

  /** Stops starting tasks, and runs the callback when none is running. */
  public void pause(Runnable callback) {
    update(pool -> pool.pause(callback));
  }

  public void resume() {
    update(PoolState::resume);
  }

  /** Refuses new tasks from now on. Accepted ones still run, and then the workers leave. */
  public void close() {
    update(PoolState::close);
  }

  /** Tells an adaptive limit that a drain has only this long left. */
  public void finishWithin(long nanos) {
    update(pool -> pool.limit.finishWithin(nanos));
  }

  /** Accepts tasks again after a close. */
  public void reopen() {
    update(pool -> status.closed = false);
  }

  /** Closes, and settles every accepted task as lost to the shutdown. */
  public void abort() {
    close();
    // One exception serves them all, so that closing a long queue needs no more heap than holding
    // it.
    PoolRejectedException exception = LossExceptions.rejection(this, Reason.SHUTDOWN);
    update(pool -> pool.loseAll(exception));
  }

  /** As {@link #abort}, and returns the tasks that never started. */
  public List<Task> abortAndList() {
    close();
    List<Task> waiting = queued();
    abort();
    return waiting.stream().filter(task -> task.outcome == OutcomeReason.DROPPED_SHUTDOWN).toList();
  }

  /**
   * Returns whether no task or callback is running or waiting, and every loss has been handed on.
   */
  public boolean isIdle() {
    return compute(pool -> pool.pending.isIdle(true));
  }

  /** As {@link #isIdle}, but leaves out a task that is closing the application. */
  public boolean isDrained() {
    return compute(pool -> pool.pending.isIdle(false));
  }

  /**
   * Returns whether this round of a context's drain has a task or a callback to wait for. A task
   * that has run for {@code loopAge} is taken for a loop.
   */
  public boolean hasWorkBefore(int drainRound, long loopAge) {
    return compute(pool -> pool.pending.hasWorkBefore(drainRound, loopAge, now()));
  }

  /** Returns whether the pool is closed, and no thread works for it any more. */
  public boolean isTerminated() {
    return compute(PoolState::isTerminated);
  }

  /** Returns the threads that are running a task or a callback. */
  public List<Worker> working() {
    return compute(pool -> pool.workers.working());
  }

  public @Nullable Task firstQueued() {
    return compute(pool -> Optional.ofNullable(pool.queue.peek())).orElse(null);
  }

  /** Returns a copy of the queue. */
  public List<Task> queued() {
    return compute(pool -> pool.queue.toList());
  }

  public PoolReport.Limit explainLimit() {
    return compute(pool -> pool.limit.explain());
  }

  public int largestSize() {
    return compute(pool -> pool.workers.largest());
  }

  public List<PoolReport.KeyUsage> busiestKeys(int max) {
    return compute(pool -> pool.queue.busiestKeys(max, now()));
  }

  /** Returns the last minute, oldest second first. */
  public List<SecondStats> lastMinute() {
    return compute(pool -> pool.stats.lastMinute(now()));
  }

  private void update(Consumer<PoolState> change) {
    lock.lock();
    try {
      state.drainBuffers();
      change.accept(state);
      state.rebalance();
    } finally {
      lock.unlock();
    }
  }

  private <T> T compute(Function<PoolState, T> action) {
    lock.lock();
    try {
      state.drainBuffers();
      return action.apply(state);
    } finally {
      lock.unlock();
    }
  }
}
