package io.github.executorguard;

import io.github.executorguard.Envelope.Kind;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Rejection;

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

  /** Returns how many more tasks fit before one starts a thread or finds the pool full. */
  static long roomWithoutAThread(PoolProfile profile, int threads, long unfinished) {
    if (threads < Math.max(1, profile.coreSize())) {
      return 0;
    }
    boolean queues = profile.growth() == Growth.QUEUE_FIRST || threads >= profile.maxSize();
    return Math.min(threads, profile.maxSize())
        + (queues ? profile.queueCapacity() : 0L)
        - unfinished;
  }

  /** A task whose caller could not learn of a drop is rejected, whatever the policy. */
  static Fate refusalWhenFull(PoolProfile profile, Kind kind) {
    boolean drops =
        profile.rejection() == Rejection.DROP || profile.rejection() == Rejection.DROP_OLDEST;
    return drops && kind != Kind.FOREIGN_STAGE && kind != Kind.AWAITED
        ? Fate.DROPPED_FULL
        : Fate.REJECTED_FULL;
  }

  /** Whether an idle worker leaves after the keep-alive time. */
  static boolean mayRetire(PoolProfile profile, int threads) {
    return threads > profile.coreSize() || profile.allowCoreThreadTimeout();
  }
}
