package io.github.executorguard.internal.dispatch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/**
 * Keeps account of each key's thread time, for start-time fair queuing. Plain arithmetic on
 * nanoseconds. Not thread-safe.
 *
 * <p>A key's virtual time grows by its thread time over its weight, running tasks included. The key
 * with the least goes next. The pool's own virtual time is that of the key that last went. A key
 * that begins to wait starts no earlier than that, so being idle earns no credit.
 *
 * <p>Accounts are kept only while tasks wait for a thread. Each such period starts from zero, so
 * nobody owes for threads that nobody else wanted.
 */
final class FairClock {
  /**
   * Stands in for a run time until a task has ended. Any positive value spreads the first threads.
   */
  private static final double FIRST_GUESS_NANOS = 1e6;

  /** The first runs of keys, which are the best guess for a key that has had none. */
  final RunTimes firstRuns = new RunTimes();

  private double virtualTime;
  private long period;
  private long periodStart;

  /** No task was waiting for a thread, and one may be about to. */
  void startPeriod(long now) {
    period++;
    periodStart = now;
    virtualTime = 0;
  }

  /**
   * Returns what keys are ordered by. It includes what the running tasks will still cost: a usual
   * run each or, if they have run for longer, as much again.
   */
  double priorityOf(KeyState key) {
    RunTimes runs = key.runTimes(key.queue.runTimes);
    double usual = key.running * (runs.isEmpty() ? FIRST_GUESS_NANOS : runs.mean());
    return key.virtualTime + Math.max(usual, key.runningNanos) / key.weight;
  }

  /** Charges a key for its running tasks. Returns whether they have run since the last charge. */
  @CanIgnoreReturnValue
  boolean charge(KeyState key, long now) {
    if (key.period != period) {
      key.period = period;
      key.virtualTime = 0;
    }
    long elapsed = now - key.chargedUntil;
    if (elapsed <= 0) {
      return false;
    }
    double nanos = (double) key.running * (double) elapsed;
    long inPeriod = Math.max(0, Math.min(elapsed, now - periodStart));
    key.virtualTime += (double) key.running * (double) inPeriod / key.weight;
    key.runningNanos += nanos;
    key.threadNanos += nanos;
    key.chargedUntil = now;
    return key.running > 0;
  }

  void onStartable(KeyState key) {
    key.virtualTime = key.period == period ? Math.max(key.virtualTime, virtualTime) : virtualTime;
    key.period = period;
  }

  void onStart(KeyState key) {
    virtualTime = Math.max(virtualTime, key.virtualTime);
    key.running++;
  }

  void onEnd(KeyState key, long runNanos) {
    key.running--;
    key.runningNanos = key.running == 0 ? 0 : Math.max(0, key.runningNanos - (double) runNanos);
  }

  /**
   * Moves the pool's time on by each key's share of a new key's first run. Otherwise a stream of
   * new keys would always be first, and starve those that have a backlog.
   */
  void onFirstRun(long ran, long needed, double totalWeight) {
    firstRuns.record(ran, needed);
    virtualTime += (double) ran / totalWeight;
  }

  /** A key with no work owes for one run at most. */
  void onIdle(KeyState key) {
    key.virtualTime =
        Math.min(key.virtualTime, virtualTime + key.queue.runTimes.mean() / key.weight);
  }

  boolean isInDebt(KeyState key) {
    return key.virtualTime > virtualTime;
  }
}
