package io.github.executorguard.internal.dispatch;

import java.util.concurrent.locks.LockSupport;

/** What a pool's own thread does after an {@link OutOfMemoryError}: it pauses, and tries again. */
public final class FullHeap {
  /**
   * Each try costs a full collection, so tries are spaced out. A task waits at most this much
   * longer.
   */
  public static final long RETRY_NANOS = 10_000_000;

  private FullHeap() {}

  public static void pause() {
    Thread.interrupted();
    LockSupport.parkNanos(RETRY_NANOS);
  }
}
