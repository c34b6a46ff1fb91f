package io.github.executorguard.internal.settings;

import static java.util.Objects.requireNonNullElse;

import io.github.executorguard.PoolProfile;

/**
 * How keys share a limited number of places: in a pool's queue, or for held callers. Any key may
 * take one of the open places. The rest are kept for keys that are below their share.
 */
public record KeyShares(long places, int open) {
  public static double weightOf(PoolProfile profile, String key) {
    return profile.weights().getOrDefault(key, 1.0);
  }

  /** Returns how many tasks of one key may run at once. */
  public static int threadsPerKey(PoolProfile profile) {
    return profile.ordered()
        ? 1
        : requireNonNullElse(profile.maxThreadsPerKey(), Integer.MAX_VALUE);
  }

  /** Keeps the last tenth of the places. */
  public static KeyShares of(int places) {
    return new KeyShares(places, places < 2 ? places : places - (int) ((places + 9L) / 10));
  }

  /**
   * In a pool that is ordered but not fair, one key may fill the queue. It may not also take the
   * places of the idle threads, which it cannot use.
   */
  public static KeyShares ofQueue(PoolProfile profile, int idleThreads) {
    int capacity = profile.queueCapacity();
    return profile.fair() ? of(capacity) : new KeyShares((long) capacity + idleThreads, capacity);
  }

  /**
   * Returns whether a key may take one more place. Of the kept places it gets about two thirds at
   * most, so that some are left for the next key.
   *
   * @param taken the places that all keys have
   * @param own the places that this key has
   * @param share its weight over that of all keys with work, itself included
   * @param inDebt whether it has just had more than its share, and so has no right to a first place
   */
  public boolean allows(int taken, int own, double share, boolean inDebt) {
    boolean belowShare = own + 1 <= open * share || (own == 0 && !inDebt);
    return taken < open || (belowShare && own < 2 * (places - taken));
  }
}
