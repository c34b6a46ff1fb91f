package io.github.executorguard.internal.stats;

/**
 * What a pool did in one second, or so far in the current one. Immutable.
 *
 * @param nanos how much of the second has passed
 * @param counts the submissions and outcomes within it
 * @param waits how long the tasks that ended within it had waited
 * @param runs how long they ran
 * @param joined how many of them ran in a batch behind its first item
 * @param secondsWithoutProgress for how many whole seconds the same tasks have held the workers
 */
public record SecondStats(
    long nanos,
    CounterSnapshot counts,
    Histogram waits,
    Histogram runs,
    long joined,
    int firstQueued,
    int peakQueued,
    int minQueued,
    int peakActive,
    long secondsWithoutProgress) {}
