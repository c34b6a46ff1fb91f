package io.github.executorguard.internal.settings;

import static java.util.Objects.requireNonNullElse;

import io.github.executorguard.PoolProfile;

/** What a pool's settings give each key. */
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
   * Returns how many of a fair pool's places any key may take. The rest are kept for small keys.
   */
  public static int openPlaces(int places, boolean keepMore) {
    return places < 2 ? places : places - (int) Math.ceil(places / (keepMore ? 3.0 : 10.0));
  }
}
