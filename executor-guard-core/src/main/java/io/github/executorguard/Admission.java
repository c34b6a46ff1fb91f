package io.github.executorguard;

import io.github.executorguard.PoolProfile.Growth;

/** The arithmetic of a pool's bounds. {@code unfinished} counts busy workers and waiting tasks. */
final class Admission {
  private Admission() {}

  static boolean hasRoom(PoolProfile profile, long unfinished) {
    return unfinished < (long) profile.maxSize() + profile.queueCapacity();
  }

  /** Returns how many threads this much work calls for. */
  static int threadsFor(PoolProfile profile, long unfinished) {
    if (profile.growth() == Growth.THREADS_FIRST) {
      return (int) Math.min(unfinished, profile.maxSize());
    }
    long onCore = Math.min(unfinished, Math.max(1, profile.coreSize()));
    long pastQueue = Math.min(unfinished - profile.queueCapacity(), profile.maxSize());
    return (int) Math.max(onCore, pastQueue);
  }

  /** Whether an idle worker leaves after the keep-alive time. */
  static boolean mayRetire(PoolProfile profile, int threads) {
    return threads > profile.coreSize() || profile.allowCoreThreadTimeout();
  }
}
