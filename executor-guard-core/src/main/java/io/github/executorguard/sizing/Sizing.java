package io.github.executorguard.sizing;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import org.springframework.util.Assert;

/**
 * The formulas of pool sizing. {@code latency} is how long a task holds its thread. Each method
 * throws {@link IllegalArgumentException} for an argument that makes no sense.
 */
public final class Sizing {
  private static final BigDecimal MAX_THREADS = BigDecimal.valueOf(Integer.MAX_VALUE);

  private Sizing() {}

  /**
   * Little's law: the threads that this many tasks a second keep busy, rounded up. Give the mean
   * latency for the core size, and the 95th percentile for the maximum.
   */
  public static int threadsForRate(double tasksPerSecond, Duration latency) {
    Assert.isTrue(
        tasksPerSecond >= 0 && Double.isFinite(tasksPerSecond), "The rate must be 0 or more");
    return threads(BigDecimal.valueOf(tasksPerSecond).multiply(positive(latency, "latency")));
  }

  /** The threads that keep this many cores busy: cores × (1 + wait ÷ compute), rounded up. */
  public static int threadsForCores(int cores, Duration waitTime, Duration computeTime) {
    Assert.isTrue(cores > 0, "The number of cores must be positive");
    Assert.isTrue(!waitTime.isNegative(), "The wait time must not be negative");
    BigDecimal compute = positive(computeTime, "compute time");
    BigDecimal total = seconds(waitTime).add(compute).multiply(BigDecimal.valueOf(cores));
    return threads(total.divide(compute, 0, RoundingMode.CEILING));
  }

  /** The tasks a second that this many busy threads finish. */
  public static double throughput(int threads, Duration latency) {
    Assert.isTrue(threads >= 0, "The number of threads must not be negative");
    requirePositive(latency, "latency");
    return threads * 1e9 / (double) latency.toNanos();
  }

  /** How long the task at this place in the queue waits; the head of the queue is place 1. */
  public static Duration queueWait(int place, int threads, Duration latency) {
    Assert.isTrue(place >= 0, "The place in the queue must not be negative");
    Assert.isTrue(threads > 0, "The number of threads must be positive");
    requirePositive(latency, "latency");
    return latency.multipliedBy(place).dividedBy(threads);
  }

  private static int threads(BigDecimal exact) {
    return exact.setScale(0, RoundingMode.CEILING).min(MAX_THREADS).intValueExact();
  }

  private static BigDecimal positive(Duration duration, String name) {
    requirePositive(duration, name);
    return seconds(duration);
  }

  private static void requirePositive(Duration duration, String name) {
    Assert.isTrue(duration.compareTo(Duration.ZERO) > 0, "The " + name + " must be positive");
  }

  /** In decimal, so that 100 a second at 70 ms is 7 threads and not a hair more. */
  private static BigDecimal seconds(Duration duration) {
    return BigDecimal.valueOf(duration.getSeconds()).add(BigDecimal.valueOf(duration.getNano(), 9));
  }
}
