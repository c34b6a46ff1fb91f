package io.github.executorguard.internal.dispatch;

import io.github.executorguard.internal.stats.SecondStats;

/**
 * The threads and timers that a {@link Dispatcher} needs. Every method is called without the pool's
 * lock. A simulation supplies its own, and so runs the real decisions with no threads.
 */
public interface PoolRuntime {
  /** Starts a thread that serves the pool as this worker, or throws. */
  void startThread(Worker worker);

  /** Runs the action after the delay. Returns false if the timer's thread could not be started. */
  boolean schedule(Runnable action, long delayNanos);

  /** Tells a lost task's future and the listeners, perhaps on another thread, then runs done. */
  void notifyLoss(Task lost, Runnable done);

  /** Hands over the statistics of a second that ended at this time. */
  void onSecondEnd(SecondStats second, long endedAt);

  /** The pool is closed and its last task has ended. May be called more than once. */
  void onTerminated();
}
