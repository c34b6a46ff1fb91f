package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.settings.KeyShares;
import org.jspecify.annotations.Nullable;

/** One key that has work, or has just had some. The pool's lock guards it. */
final class KeyState implements SingleQueue.Server {
  private final KeyedQueue pool;
  final String key;
  final SingleQueue queue;

  /** Its place in each {@link KeyHeap}, or -1. */
  final int[] heapIndexes = {-1, -1, -1};

  double weight;
  int running;

  /** Whether an operation on its queue is under way, so that it must stay though it is empty. */
  boolean inUse;

  // What it adds to the pool's totals, and what the heaps order it by. They lag until it is
  // refreshed.
  int countedSize;
  int countedStartable;
  boolean countedAsWorking;
  double priority;
  long oldestSequence;
  @Nullable Task earliestDeadline;

  // For the FairClock.

  /** The thread time that it has had, over its weight, on the pool's scale. */
  double virtualTime;

  long period;
  long chargedUntil;

  /** How long its running tasks have run, together. */
  double runningNanos;

  /** Its thread time since the pool last forgot it. */
  double threadNanos;

  KeyState(KeyedQueue pool, String key, PoolProfile profile, TaskQueue tasks, long now) {
    this.pool = pool;
    this.key = key;
    this.weight = KeyShares.weightOf(profile, key);
    this.queue = new SingleQueue(profile, tasks, this);
    this.chargedUntil = now;
  }

  @Override
  public int usable() {
    return running + 1;
  }

  @Override
  public int ready() {
    return 0;
  }

  @Override
  public boolean isWantedElsewhere() {
    return pool.isOverloadedBeside(this);
  }

  @Override
  public RunTimes runTimes(RunTimes own) {
    return own.isEmpty() ? pool.clock.firstRuns : own;
  }
}
