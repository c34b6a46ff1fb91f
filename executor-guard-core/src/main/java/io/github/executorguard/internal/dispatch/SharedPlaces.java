package io.github.executorguard.internal.dispatch;

import io.github.executorguard.internal.settings.KeyShares;
import java.util.concurrent.TimeUnit;

/**
 * Shares a limited number of places between keys: in a pool's queue, or for held callers. Any key
 * may take an open place. The rest are kept for keys below their share: a tenth of all places, or a
 * third while those keys need more. Not thread-safe.
 */
final class SharedPlaces {
  /** Long against the gaps between a quiet key's tasks. */
  private static final long KEEP_MORE_FOR = TimeUnit.SECONDS.toNanos(10);

  /**
   * A key that asks for a place.
   *
   * @param own the places that it has
   * @param share its weight over that of all keys with work, itself included
   * @param inDebt whether it has just had more than its share, and so has no right to a first place
   */
  record Claim(int own, double share, boolean inDebt) {
    /**
     * It gets about two thirds of the kept places at most, so that some are left for the next key.
     */
    boolean fits(long places, int open, int taken) {
      boolean belowShare = own + 1 <= open * share || (own == 0 && !inDebt);
      return taken < open || (belowShare && own < 2 * (places - taken));
    }
  }

  private boolean keepsMore;
  private long ranShortAt;

  /**
   * Returns whether the key may have one more of the places, of which all keys have taken so many.
   */
  boolean allows(Claim claim, int places, int taken, long now) {
    keepsMore &= now - ranShortAt < KEEP_MORE_FOR;
    int usuallyOpen = KeyShares.openPlaces(places, false);
    boolean needsOverHalfOfTheKept = 2L * (taken + 1L - usuallyOpen) > places - usuallyOpen;
    if (needsOverHalfOfTheKept && claim.fits(places + 1L, usuallyOpen, taken)) {
      keepsMore = true;
      ranShortAt = now;
    }
    return claim.fits(places, KeyShares.openPlaces(places, keepsMore), taken);
  }
}
