package io.github.executorguard.internal.dispatch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/**
 * Keeps account of each key's thread time, for start-time fair queuing. Plain arithmetic on
 * nanoseconds.
 *
 * <p>A key's virtual time grows by its thread time over its weight, running tasks included. The key
 * with the least goes next. The pool's own virtual time is that of the key that last went. A key
 * that begins to wait starts from there, so it has no credit from being idle and no debt from long
 * ago.
 */
final class FairClock {
  /**
   * Stands in for a run time until a task has ended. Any positive value spreads the first threads.
   */
  private static final double FIRST_GUESS_NANOS = 1e6;

  /** A mean follows about the last eight runs. */
  private static final double SMOOTHING = 1.0 / 8;

  private double virtualTime;
  private double meanRunNanos = FIRST_GUESS_NANOS;

  /**
   * Returns what keys are ordered by. A task that has just started has cost nothing yet, but will.
   */
  static double priorityOf(KeyState key) {
    return key.virtualTime + key.running * key.meanRunNanos / key.weight;
  }

  /** Charges a key for its running tasks. Returns whether that changed anything. */
  @CanIgnoreReturnValue
  static boolean charge(KeyState key, long now) {
    long elapsed = now - key.chargedUntil;
    if (elapsed <= 0) {
      return false;
    }
    double nanos = (double) key.running * (double) elapsed;
    key.chargedUntil = now;
    key.virtualTime += nanos / key.weight;
    key.runningNanos += nanos;
    key.threadNanos += nanos;
    return key.running > 0;
  }

  void onJoin(KeyState key, long now) {
    key.virtualTime = virtualTime;
    key.chargedUntil = now;
    key.meanRunNanos = meanRunNanos;
  }

  /**
   * A key that had nothing waiting took only threads that nobody wanted. It owes for what it holds.
   */
  void onFirstWaiting(KeyState key, long now) {
    charge(key, now);
    key.virtualTime =
        Math.min(key.virtualTime, virtualTime + (key.runningNanos + key.meanRunNanos) / key.weight);
  }

  void onStartable(KeyState key) {
    key.virtualTime = Math.max(key.virtualTime, virtualTime);
  }

  void onStart(KeyState key) {
    virtualTime = Math.max(virtualTime, key.virtualTime);
    key.running++;
  }

  void onEnd(KeyState key, long runNanos, long now) {
    charge(key, now);
    key.running--;
    key.runningNanos = key.running == 0 ? 0 : Math.max(0, key.runningNanos - (double) runNanos);
    key.meanRunNanos += SMOOTHING * ((double) runNanos - key.meanRunNanos);
    meanRunNanos += SMOOTHING * ((double) runNanos - meanRunNanos);
  }

  /**
   * Spreads a leaving key's debt over all keys, by moving the pool's time on. Otherwise keys that
   * send one task at a time would always be first, and starve those that have a backlog.
   */
  void onLeave(KeyState key, double totalWeight) {
    virtualTime += Math.max(0, key.virtualTime - virtualTime) * key.weight / totalWeight;
  }

  /** Starts from zero when no key is left, so that the times keep their precision. */
  void reset() {
    virtualTime = 0;
  }
}
