package io.github.executorguard.internal.stats;

/**
 * A running task, as it was at one moment.
 *
 * @param usualNanos the mean run of earlier tasks with its name; 0 if there were none
 * @param mayBeLoop whether it may be meant to run until its owner is stopped
 */
public record RunSample(
    String name,
    String key,
    Thread thread,
    long startedAt,
    long nanos,
    double usualNanos,
    boolean mayBeLoop) {}
