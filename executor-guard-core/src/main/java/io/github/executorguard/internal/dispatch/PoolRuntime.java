package io.github.executorguard.internal.dispatch;

import io.github.executorguard.internal.stats.SecondStats;

/**
 * The threads that a {@link Dispatcher} needs. Every method is called without the pool's lock. A
 * simulation supplies its own, and so runs the real decisions with no threads.
 */
public interface PoolRuntime {
  /** Starts a thread that serves the pool as this worker, or throws. */
  void startThread(Worker worker);

  /** Has a timer call {@link Dispatcher#tick} soon. Returns false if its thread could not start. */
  boolean wakeTimer();

  /**
   * Has a lost task's future and the listeners told. Must not throw, even when the heap is full.
   */
  void notifyLoss(Task lost);

  /** Runs the callback of a pause, on a thread that may be held up by it. */
  void runPauseCallback(Runnable callback);

  /** Hands over the statistics of a second that ended at this time. */
  void onSecondEnd(SecondStats second, long endedAt);

  /** The pool is closed and its last task has ended. May be called more than once. */
  void onTerminated();
}
