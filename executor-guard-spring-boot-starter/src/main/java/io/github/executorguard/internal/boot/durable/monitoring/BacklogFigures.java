package io.github.executorguard.internal.boot.durable.monitoring;

import org.jspecify.annotations.Nullable;

/**
 * A durable pool's stored calls, as its endpoint entry shows them. Rates cover about ten seconds.
 *
 * @param stored calls that this instance has written, whether or not they then committed
 * @param backlog calls in the table that are not dead
 * @param waiting those of them that are due, and that no instance has claimed
 * @param growthPerSecond how fast {@code waiting} rises
 * @param waitSeconds how long the first of the waiting calls has been due
 * @param newlyDead how far {@code dead} rose
 * @param unreadable whether the latest count failed, so that the figures are old
 * @param ordered the calls that wait for their key, or null if the pool has no table for them
 */
public record BacklogFigures(
    long stored,
    long storeFailures,
    double storedPerSecond,
    long backlog,
    long waiting,
    double growthPerSecond,
    double waitSeconds,
    double oldestAgeSeconds,
    long dead,
    long newlyDead,
    boolean unreadable,
    @Nullable OrderedFigures ordered) {

  /**
   * Calls that wait for an earlier call of their key.
   *
   * @param behindDead those of them whose key a dead call holds
   * @param largestKey the key that has the most of them, if any has
   * @param largestKeyWaitSeconds how long the first of that key's has been due
   */
  public record OrderedFigures(
      long behind,
      long behindDead,
      @Nullable String largestKey,
      long largestKeyCalls,
      double largestKeyWaitSeconds) {}
}
