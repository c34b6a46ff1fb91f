package io.github.executorguard.internal.settings;

import static java.util.Objects.requireNonNullElse;

import io.github.executorguard.PoolProfile;

/**
 * How the keys of a fair pool share a limited number of places: in its queue, or for held callers.
 */
public final class KeyShares {
  private KeyShares() {}

  public static double weightOf(PoolProfile profile, String key) {
    return profile.weights().getOrDefault(key, 1.0);
  }

  /** Returns how many tasks of one key may run at once. */
  public static int threadsPerKey(PoolProfile profile) {
    return profile.ordered()
        ? 1
        : requireNonNullElse(profile.maxThreadsPerKey(), Integer.MAX_VALUE);
  }

  /**
   * Returns the places that any key may take. The last tenth is kept for keys below their share.
   */
  public static int openPlaces(int places) {
    return places < 2 ? places : places - (int) ((places + 9L) / 10);
  }

  /**
   * Returns whether a key may take one more place.
   *
   * @param taken the places that all keys have
   * @param own the places that this key has
   * @param share its weight over that of all keys with work, itself included
   */
  public static boolean mayTakePlace(int places, int taken, int own, double share) {
    int open = openPlaces(places);
    return taken < open || (taken < places && own < Math.max(1, Math.round(open * share)));
  }
}
