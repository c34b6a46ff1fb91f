package io.github.executorguard.internal.dispatch;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A pool's one lock. It is held only to move pointers and counts. Anything that may be slow, fail
 * or call the application's code is deferred, and the same thread runs it after it unlocks.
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

  /** About as long as another worker needs to run several empty tasks. */
  private static final int FIRST_SPINS_AFTER_YIELD = 200;

  private @Nullable List<Runnable> deferred;

  @Override
  public void lock() {
    if (!tryLock()) {
      lockWithBackOff(FIRST_SPINS);
    }
  }

  /**
   * Locks, but first waits some microseconds if the lock is taken. When tasks are so short that
   * workers meet here, one core running many of them is faster than two cores taking turns.
   */
  @SuppressWarnings("ThreadPriorityCheck") // only speed depends on the yield
  void lockAfterYield() {
    if (!tryLock()) {
      Thread.yield();
      lockWithBackOff(FIRST_SPINS_AFTER_YIELD);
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
    super.lock();
  }

  /** Runs the action, which must not throw, when the lock is released. */
  void defer(Runnable action) {
    if (deferred == null) {
      deferred = new ArrayList<>(2);
    }
    deferred.add(action);
  }

  @Override
  public void unlock() {
    List<Runnable> actions = deferred;
    if (actions == null) {
      super.unlock();
      return;
    }
    deferred = null;
    super.unlock();
    actions.forEach(Runnable::run);
  }
}
