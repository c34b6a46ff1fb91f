package io.github.executorguard;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's one lock. It is held only to move pointers and counts: whatever may be slow, fail or
 * call other people's code is deferred, and run by the same thread once it has let go.
 */
final class PoolLock {
  /** In spins, after which a waiter parks. With one processor the holder cannot run meanwhile. */
  private static final int LONGEST_PAUSE =
      Runtime.getRuntime().availableProcessors() > 1 ? 1600 : 0;

  private final ReentrantLock lock = new ReentrantLock();
  private @Nullable List<Runnable> deferred;

  void lock() {
    if (!lock.tryLock()) {
      contend(16);
    }
  }

  /**
   * Locks, standing back for some microseconds if the lock is taken. When tasks are so short that
   * workers meet here, a run of tasks on one core beats passing the pool's state between cores for
   * each.
   */
  @SuppressWarnings("ThreadPriorityCheck") // only speed depends on the yield
  void lockPatiently() {
    if (!lock.tryLock()) {
      Thread.yield();
      contend(200);
    }
  }

  private void contend(int firstPause) {
    for (int pause = firstPause; pause <= LONGEST_PAUSE; pause *= 2) {
      for (int i = 0; i < pause; i++) {
        Thread.onSpinWait();
      }
      if (lock.tryLock()) {
        return;
      }
    }
    lock.lock();
  }

  void run(Runnable change) {
    lock();
    try {
      change.run();
    } finally {
      unlock();
    }
  }

  <T> T call(Supplier<T> change) {
    lock();
    try {
      return change.get();
    } finally {
      unlock();
    }
  }

  /** Runs the action, which must not throw, when the lock is released. */
  void defer(Runnable action) {
    if (deferred == null) {
      deferred = new ArrayList<>(2);
    }
    deferred.add(action);
  }

  void unlock() {
    List<Runnable> actions = deferred;
    if (actions == null) {
      lock.unlock();
      return;
    }
    deferred = null;
    lock.unlock();
    actions.forEach(Runnable::run);
  }
}
