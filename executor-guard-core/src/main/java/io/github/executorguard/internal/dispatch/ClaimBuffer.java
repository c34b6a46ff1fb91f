package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Lets workers go from one short task to the next without the pool's lock.
 *
 * <p>It makes no decisions. When the dispatcher, under its lock, finds that the oldest N tasks
 * would simply be started in turn, it opens the buffer for them. They stay in the queue. A worker
 * that has completed a task claims the first unclaimed one with one compare-and-set, which also
 * notes the worker and the time. So tasks start in the queue's order, and none is reserved for a
 * worker.
 *
 * <p>Whoever takes the lock closes the buffer before anything else, by claiming the next task for
 * nobody. It then applies the claims to the pool's state, as if each worker had taken the lock.
 * Hence the state does not change while the buffer is open.
 */
final class ClaimBuffer {
  /** Applies one claim: at this time, the worker completed its task and started the next. */
  interface Claims {
    void apply(int workerIndex, Task next, long at);
  }

  /** Bounds the work of closing the buffer, which is done under the lock. */
  private static final int MAX_TASKS = 256;

  /** Bounds how long the pool's recent history can be unaware of a task. */
  private static final long OPEN_FOR = TimeUnit.MILLISECONDS.toNanos(1);

  // A claim holds its time since the opening in the high half, and its worker's index plus one.
  private static final long UNCLAIMED = 0;
  private static final long CLOSED = -1;

  /** The tasks of one opening, which came after this many claims in all. */
  private static final class ClaimWindow {
    final long claimedBefore;
    final long at;
    final @Nullable Task[] tasks;
    final AtomicLongArray claims;

    ClaimWindow(long claimedBefore, long at, int size) {
      this.claimedBefore = claimedBefore;
      this.at = at;
      this.tasks = new Task[size];
      this.claims = new AtomicLongArray(size);
    }
  }

  private volatile ClaimWindow latest = new ClaimWindow(0, 0, 0);

  // Guarded by the pool's lock.
  private boolean open;
  private long applied;

  /**
   * Returns the next task for a worker that has completed this one, or null if it must take the
   * lock. Needs no lock.
   */
  @Nullable Task claim(Worker worker, Task completed, long now) {
    // What is read after the window is current, or else the buffer is closed and the claim fails.
    ClaimWindow window = latest;
    long elapsed = now - window.at;
    if (Math.abs(elapsed) >= OPEN_FOR
        || !worker.pooled
        || completed.outcome != null
        || !completed.isClaimable()) {
      return null;
    }
    long claim = elapsed << Integer.SIZE | (worker.index + 1);
    int first = (int) Math.max(0, worker.claimsSeen - window.claimedBefore);
    for (int i = first; i < window.tasks.length; i++) {
      Task task = window.tasks[i];
      long earlier = task == null ? CLOSED : window.claims.compareAndExchange(i, UNCLAIMED, claim);
      if (earlier == CLOSED) {
        break;
      } else if (earlier == UNCLAIMED) {
        worker.claimsSeen = window.claimedBefore + i + 1;
        task.setStartedAt(task.startTimeAt(now));
        return task;
      }
    }
    return null;
  }

  /** Returns how many tasks were ever claimed. Needs no lock. */
  long claimed() {
    ClaimWindow window = latest;
    int count = 0;
    while (count < window.tasks.length && isByWorker(window.claims.get(count))) {
      count++;
    }
    return window.claimedBefore + count;
  }

  private static boolean isByWorker(long claim) {
    return claim != UNCLAIMED && claim != CLOSED;
  }

  /** Returns how many of those claims have been applied. */
  long applied() {
    return applied;
  }

  boolean isOpen() {
    return open;
  }

  /**
   * Opens the closed buffer for the queue's oldest tasks. It takes about twice as many as were
   * claimed last time, so that little work is wasted when the lock is often taken.
   */
  void open(WaitingTasks queue, long now) {
    long wanted =
        Math.min(MAX_TASKS, latest.tasks.length / 2 + 2 * (applied - latest.claimedBefore) + 1);
    ClaimWindow window = new ClaimWindow(applied, now, (int) Math.min(wanted, queue.size()));
    queue.copyClaimable(window.tasks);
    latest = window;
    open = true;
  }

  /** Closes the open buffer and hands over its claims, oldest first. Needs no memory. */
  void close(Claims target) {
    ClaimWindow window = latest;
    int count = 0;
    while (count < window.tasks.length
        && (window.claims.get(count) != UNCLAIMED
            || !window.claims.compareAndSet(count, UNCLAIMED, CLOSED))) {
      count++;
    }
    open = false;
    applied += count;
    for (int i = 0; i < count; i++) {
      long claim = window.claims.get(i);
      target.apply(
          (int) claim - 1, requireNonNull(window.tasks[i]), window.at + (claim >> Integer.SIZE));
    }
    Arrays.fill(window.tasks, null);
  }
}
