package io.github.executorguard.internal.boot.durable.monitoring;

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
    boolean unreadable) {}
