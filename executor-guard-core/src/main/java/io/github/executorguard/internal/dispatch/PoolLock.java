package io.github.executorguard.internal.dispatch;

import java.util.concurrent.locks.ReentrantLock;

/**
 * A pool's one lock. It is held only to move pointers and counts. Anything that may be slow, fail
 * or call the application's code is left to {@link AfterUnlock}.
 */
@SuppressWarnings("serial") // never serialized
final class PoolLock extends ReentrantLock {
  /**
   * The longest back-off, in spins, before a waiter parks: about what parking and waking would
   * cost. With one processor the holder cannot run while another thread spins.
   */
  private static final int MAX_SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 1600 : 0;

  /** About one hold of the lock. */
  private static final int FIRST_SPINS = 16;

  /** Below this, a task takes less time than moving the pool's state to another core does. */
  private static final long TINY_RUN_NANOS = 2_000;

  private final AfterUnlock afterUnlock;

  PoolLock(AfterUnlock afterUnlock) {
    this.afterUnlock = afterUnlock;
  }

  @Override
  public void lock() {
    if (!tryLock()) {
      lockWithBackOff(FIRST_SPINS);
    }
  }

  /**
   * Locks for a worker whose task ran this long. After a tiny task it waits some microseconds if
   * the lock is taken: one core running many of those is faster than two cores taking turns.
   */
  @SuppressWarnings("ThreadPriorityCheck") // only speed depends on the yield
  void lockAfterRun(long runNanos) {
    if (runNanos >= TINY_RUN_NANOS) {
      lock();
    } else if (!tryLock()) {
      Thread.yield();
      lockWithBackOff(Math.max(1, MAX_SPINS));
    }
  }

  private void lockWithBackOff(int firstSpins) {
    for (int spins = firstSpins; spins <= MAX_SPINS; spins *= 2) {
      for (int i = 0; i < spins; i++) {
        Thread.onSpinWait();
      }
      if (tryLock()) {
        return;
      }
    }
    while (true) {
      try {
        super.lock();
        return;
      } catch (OutOfMemoryError noMemoryToQueue) {
        Thread.onSpinWait();
      }
    }
  }

  @Override
  public void unlock() {
    if (afterUnlock.isEmpty()) {
      super.unlock();
    } else {
      afterUnlock.unlockAndRun(this);
    }
  }

  void unlockOnly() {
    super.unlock();
  }
}
