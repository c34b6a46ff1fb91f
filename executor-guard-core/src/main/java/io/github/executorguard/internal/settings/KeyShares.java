package io.github.executorguard.internal.settings;

import io.github.executorguard.PoolProfile;

/** What a pool's settings give each key. Nothing here may allocate, not even by boxing. */
public final class KeyShares {
  private KeyShares() {}

  public static double weightOf(PoolProfile profile, String key) {
    Double weight = profile.weights().get(key);
    return weight == null ? 1 : weight;
  }

  /** Returns how many tasks of one key may run at once. */
  public static int threadsPerKey(PoolProfile profile) {
    if (profile.ordered()) {
      return 1;
    }
    Integer most = profile.maxThreadsPerKey();
    return most == null ? Integer.MAX_VALUE : most;
  }

  /**
   * Returns how many of a fair pool's places any key may take. The rest are kept for small keys.
   */
  public static int openPlaces(int places, boolean keepMore) {
    return places < 2 ? places : places - (int) Math.ceil(places / (keepMore ? 3.0 : 10.0));
  }
}
