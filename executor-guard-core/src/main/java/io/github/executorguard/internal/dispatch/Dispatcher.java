package io.github.executorguard.internal.dispatch;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import io.github.executorguard.internal.stats.SecondStats;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread-safe entry to a pool's {@link PoolState}. Each method is one change, made under one
 * short lock. It starts no thread and runs no task.
 *
 * <p>The newest queued tasks may still be in the {@link SubmissionBuffer}. Every method drains it
 * first, except {@link #take} and {@link #finish}. Those only free slots, so they drain it just
 * when the queue is empty, or when a worker is idle and none is waking.
 */
public final class Dispatcher {
  private final PoolLock lock = new PoolLock();
  private final SubmissionBuffer buffer = new SubmissionBuffer();
  private final PoolCounters counters = new PoolCounters(buffer::pushed);
  private final PoolStatus status;
  private final LongSupplier clock;
  private final PoolRuntime runtime;

  @GuardedBy("lock")
  private final PoolState state;

  public Dispatcher(PoolProfile profile, LongSupplier clock, PoolRuntime runtime) {
    this.status = new PoolStatus(profile);
    this.clock = clock;
    this.runtime = runtime;
    this.state = new PoolState(this, lock, buffer, runtime);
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

  public long now() {
    return clock.getAsLong();
  }

  // For submitters

  /**
   * Counts a new task, and accepts or refuses it. Returns false if the pool is full and its policy
   * needs the caller's thread: {@link #block}, {@link #startOnCaller} or {@link #refuse} must
   * follow.
   */
  public boolean offer(Task task) {
    // A batch must take every item that waits, so items skip the buffer.
    if (task.batchHandler == null && buffer.push(task)) {
      return true;
    }
    lock.lock();
    try {
      state.drainBuffer();
      return state.offer(task);
    } finally {
      lock.unlock();
    }
  }

  /** Counts and settles a task that ended before it could be offered. */
  public void refuseUnoffered(Task task, OutcomeReason outcome) {
    update(
        pool -> {
          pool.countSubmitted(task);
          pool.refuse(task, outcome);
        });
  }

  public void refuse(Task task, OutcomeReason outcome) {
    update(pool -> pool.refuse(task, outcome));
  }

  /** Returns a latch that opens when the caller can stop waiting. {@link #unblock} must follow. */
  public CountDownLatch block(Task task) {
    return compute(pool -> pool.block(task));
  }

  /** Ends a caller's wait, and refuses its task unless room was found for it meanwhile. */
  public void unblock(Task task) {
    update(pool -> pool.unblock(task));
  }

  /** Starts the task on the caller's thread, unless there is room now. Returns whether it did. */
  public boolean startOnCaller(Worker caller, Task task) {
    return compute(pool -> pool.startOnCaller(caller, task));
  }

  /** Returns whether the task is now settled, by this call or before it. */
  boolean cancel(Task task, boolean interrupt) {
    return compute(pool -> pool.cancel(task, interrupt));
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
    lock.lockAfterYield();
    try {
      return state.finish(worker, outcome, result, now);
    } finally {
      lock.unlock();
    }
  }

  /** Removes a worker whose thread is ending, for whatever reason. */
  public void leave(Worker worker) {
    update(pool -> pool.workers.remove(worker));
  }

  /** Notes which of this pool's tasks a worker waits for without a time limit, if any. */
  void setAwaited(Worker worker, @Nullable Task awaited) {
    update(pool -> pool.workers.setAwaited(worker, awaited));
  }

  // For the pool's owner

  /** Fails the tasks whose time is up. */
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

  /** Closes, and settles every accepted task as lost to the shutdown. */
  public void abort() {
    close();
    update(PoolState::loseAll);
  }

  /**
   * Returns whether no task or callback is running or waiting, and every loss has been reported.
   */
  public boolean isIdle() {
    return compute(PoolState::isIdle);
  }

  public int largestSize() {
    return compute(pool -> pool.workers.largest());
  }

  /** Returns the last minute, oldest second first. */
  public List<SecondStats> lastMinute() {
    return compute(pool -> pool.stats.lastMinute(now()));
  }

  // Deferred by the state, and run without the lock

  void startThread(Worker worker, @Nullable Task cause) {
    try {
      runtime.startThread(worker);
    } catch (Throwable failure) {
      boolean unused = compute(pool -> pool.onThreadStartFailure(worker, cause, failure));
    }
  }

  void scheduleAlarm(long time) {
    Runnable ring =
        () -> {
          if (compute(pool -> pool.alarm.unset(time))) {
            expire();
          }
        };
    if (!runtime.schedule(ring, time - now())) {
      boolean unused = compute(pool -> pool.alarm.unset(time));
    }
  }

  private void update(Consumer<PoolState> change) {
    lock.lock();
    try {
      state.drainBuffer();
      change.accept(state);
      state.rebalance();
    } finally {
      lock.unlock();
    }
  }

  private <T> T compute(Function<PoolState, T> action) {
    lock.lock();
    try {
      state.drainBuffer();
      return action.apply(state);
    } finally {
      lock.unlock();
    }
  }
}
