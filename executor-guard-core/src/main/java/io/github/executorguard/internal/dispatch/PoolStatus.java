package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolProfile;

/** A pool's settings and run state. They change under the pool's lock, and are read without it. */
public final class PoolStatus {
  volatile PoolProfile profile;
  volatile boolean paused;
  volatile boolean closed;

  PoolStatus(PoolProfile profile) {
    this.profile = profile;
  }

  public PoolProfile profile() {
    return profile;
  }

  public boolean isPaused() {
    return paused;
  }

  public boolean isClosed() {
    return closed;
  }
}
