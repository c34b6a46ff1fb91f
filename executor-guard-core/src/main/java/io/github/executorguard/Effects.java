package io.github.executorguard;

/**
 * What a {@link Dispatcher} needs from the world of threads. Every method is called without the
 * pool's lock. A simulation supplies its own and drives the same decisions with no threads at all.
 */
interface Effects {
  /** Starts a thread that serves the pool as this worker, or throws. */
  void launch(Worker worker);

  /** Runs the action after the delay. Returns false if no thread could be found for that. */
  boolean schedule(Runnable action, long delayNanos);

  /** Tells a lost task's future and the listeners, perhaps on another thread, then runs done. */
  void announce(Envelope lost, Runnable done);

  /** The pool is closed and its last task has ended. May be called more than once. */
  void terminated();
}
