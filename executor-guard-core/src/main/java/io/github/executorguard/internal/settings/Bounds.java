package io.github.executorguard.internal.settings;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Rejection;

/**
 * How many tasks, threads and callers a pool's settings allow. {@code unfinished} counts busy
 * workers and waiting tasks.
 */
public final class Bounds {
  /** Each platform thread reserves a stack, and operating systems allow a few tens of thousands. */
  private static final int MAX_PLATFORM_THREADS = 10_000;

  /** About 100 MB of heap when all are parked. */
  private static final int MAX_VIRTUAL_THREADS = 100_000;

  private Bounds() {}

  /** Returns the largest core or maximum size that a pool may have. */
  public static int threadLimit(boolean virtual) {
    return virtual ? MAX_VIRTUAL_THREADS : MAX_PLATFORM_THREADS;
  }

  /** Returns how many tasks may be unfinished at once. */
  public static long capacity(PoolProfile profile) {
    return (long) profile.maxSize() + profile.queueCapacity();
  }

  public static boolean hasRoom(PoolProfile profile, long unfinished) {
    return unfinished < capacity(profile);
  }

  /** Returns the core size, or 1 if that is 0: the first task always starts a thread. */
  public static int coreThreads(PoolProfile profile) {
    return Math.max(1, profile.coreSize());
  }

  /**
   * Returns how many threads start before any task waits. The rest start when the queue is full.
   * With adaptive growth this is the most that its limit can allow.
   */
  public static int threadsBeforeQueue(PoolProfile profile) {
    return profile.growth() != Growth.QUEUE_FIRST || profile.queueCapacity() == 0
        ? profile.maxSize()
        : coreThreads(profile);
  }

  /**
   * One key of a fair pool cannot fill the whole queue, but must still be able to use every thread.
   */
  private static int queueBeforeGrowth(PoolProfile profile) {
    return profile.fair()
        ? KeyShares.openPlaces(profile.queueCapacity(), true)
        : profile.queueCapacity();
  }

  /** Returns how many threads this much work needs. */
  public static int threadsFor(PoolProfile profile, long unfinished) {
    long beforeQueue = Math.min(unfinished, threadsBeforeQueue(profile));
    long afterQueue = Math.min(unfinished - queueBeforeGrowth(profile), profile.maxSize());
    return (int) Math.max(beforeQueue, afterQueue);
  }

  /** Returns how many more tasks fit before one starts a thread or finds the pool full. */
  public static long roomWithoutNewThread(PoolProfile profile, int threads, long unfinished) {
    if (threads < coreThreads(profile)) {
      return 0;
    }
    long queue = threads >= threadsBeforeQueue(profile) ? queueBeforeGrowth(profile) : 0;
    return Math.min(threads, profile.maxSize()) + queue - unfinished;
  }

  /** Returns whether an idle worker leaves after the keep-alive time. */
  public static boolean mayRetire(PoolProfile profile, int threads) {
    return threads > profile.coreSize() || profile.allowCoreThreadTimeout();
  }

  public static boolean dropsWhenFull(PoolProfile profile) {
    return profile.rejection() == Rejection.DROP || profile.rejection() == Rejection.DROP_OLDEST;
  }

  /** Returns whether a full pool uses the caller's thread, to wait or to run the task. */
  public static boolean holdsCallersWhenFull(PoolProfile profile) {
    return profile.rejection() == Rejection.BLOCK || profile.rejection() == Rejection.CALLER_RUNS;
  }

  /** Returns the default limit on one pool's held callers. Half is left for the other requests. */
  public static int callersForOnePool(int requestThreads) {
    return Math.max(1, requestThreads / 2);
  }

  /** Returns the limit that pools with the default share. A quarter is always left. */
  public static int callersForAllPools(int requestThreads) {
    return (int) Math.max(1, requestThreads * 3L / 4);
  }
}
