package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolProfile;

/** A pool's settings and run state. They change under the pool's lock, and are read without it. */
public final class PoolStatus {
  volatile PoolProfile profile;
  volatile int limit;
  volatile boolean paused;
  volatile boolean closed;
  volatile int longestQueueAtLoss;

  PoolStatus(PoolProfile profile) {
    this.profile = profile;
  }

  public PoolProfile profile() {
    return profile;
  }

  /** Returns how many tasks may run at once: the maximum size, unless growth is adaptive. */
  public int limit() {
    return limit;
  }

  /** Returns the most tasks that were queued when one of them was lost. */
  public int longestQueueAtLoss() {
    return longestQueueAtLoss;
  }

  public boolean isPaused() {
    return paused;
  }

  public boolean isClosed() {
    return closed;
  }
}
