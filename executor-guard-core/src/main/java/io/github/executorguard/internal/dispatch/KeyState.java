package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.settings.KeyShares;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One key that has a waiting or running task. The pool's lock guards it. */
final class KeyState {
  final String key;
  final SingleQueue queue;

  /** Its place in each {@link KeyHeap}, or -1. */
  final int[] heapIndexes = {-1, -1};

  double weight;
  int running;

  /** Whether an operation on its queue is under way, so that it must stay though it is empty. */
  boolean inUse;

  // What it adds to the pool's totals, and what the heaps order it by. They lag until it is
  // refreshed.
  int countedSize;
  int countedStartable;
  long oldestSequence;
  @Nullable Task earliestDeadline;

  // For the FairClock.

  /** The thread time that it has had, over its weight, on the pool's scale. */
  double virtualTime;

  long chargedUntil;

  /** How long its running tasks have run, together. */
  double runningNanos;

  /** Its thread time since it last had no work. */
  double threadNanos;

  double meanRunNanos;

  KeyState(String key, PoolProfile profile, LongSupplier arrivals) {
    this.key = key;
    this.weight = KeyShares.weightOf(profile, key);
    this.queue = new SingleQueue(profile, new TaskQueue(arrivals), () -> running + 1, () -> 0);
  }
}
