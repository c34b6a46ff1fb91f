package io.github.executorguard.durable;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** When a failed call is tried again: the delay doubles, up to an hour or the first delay. */
record RetryPolicy(int maxAttempts, Duration firstDelay) {
  private static final double CEILING_MILLIS = Duration.ofHours(1).toMillis();
  private static final double JITTER = 0.2;

  boolean isExhausted(int failures) {
    return failures >= maxAttempts;
  }

  /** Adds up to a fifth at random, so that calls which failed together do not return together. */
  Duration delayAfter(int failures) {
    double first = (double) firstDelay.toMillis();
    double millis = Math.min(Math.scalb(first, failures - 1), Math.max(first, CEILING_MILLIS));
    return Duration.ofMillis(
        (long) (millis * (1 + ThreadLocalRandom.current().nextDouble(JITTER))));
  }
}
