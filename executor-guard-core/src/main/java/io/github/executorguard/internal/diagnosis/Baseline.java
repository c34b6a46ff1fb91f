package io.github.executorguard.internal.diagnosis;

import io.github.executorguard.internal.stats.IntervalStats;

/**
 * How a pool's tasks usually behave: weighted means over about its last ten busy minutes.
 *
 * @param weight how many tasks the means stand on
 */
public record Baseline(
    double weight, double meanNanos, double meanSquareNanos, double errorShare, double batchSize) {
  static final Baseline NONE = new Baseline(0, 0, 0, 0, 1);

  /** A pool in which half the tasks fail is never treated as normal. */
  private static final double MOSTLY_FAILING = 0.5;

  /** Gives the means a memory of about ten minutes. */
  private static final double DECAY_PER_SECOND = 1 - 1.0 / 600;

  /** Longer than a garbage collection pause or a slow connection attempt. */
  private static final double MIN_STALL_NANOS = 10e9;

  /** A mean of fewer tasks is too noisy to compare with. */
  private static final int MIN_TASKS = 5;

  /** The scheduler or the garbage collector alone can cause a smaller rise. */
  private static final double MIN_RISE_NANOS = 5e6;

  static Baseline of(IntervalStats interval) {
    return new Baseline(
        (double) interval.ran(),
        interval.runs().meanNanos(),
        interval.runs().meanSquareNanos(),
        errorShareOf(interval),
        interval.batchSize());
  }

  /** Returns how long a task must run to count as hung, given a run time that few tasks exceed. */
  static double stallNanos(double longRunNanos) {
    return Math.max(MIN_STALL_NANOS, 3 * longRunNanos);
  }

  /** Adds later tasks, and reduces the weight of the earlier ones by one second's decay. */
  Baseline plus(Baseline later) {
    if (later.weight == 0) {
      return this;
    }
    double total = weight * DECAY_PER_SECOND + later.weight;
    double share = later.weight / total;
    return new Baseline(
        total,
        meanNanos + share * (later.meanNanos - meanNanos),
        meanSquareNanos + share * (later.meanSquareNanos - meanSquareNanos),
        errorShare + share * (later.errorShare - errorShare),
        batchSize + share * (later.batchSize - batchSize));
  }

  boolean isEstablished() {
    return weight >= MIN_TASKS;
  }

  boolean mostlyFails() {
    return errorShare >= MOSTLY_FAILING;
  }

  /** Returns a run time that few tasks exceed; 0 if none has ever ended. */
  double longRunNanos() {
    return meanNanos + 2 * deviation();
  }

  /** Whether the mean run time has doubled, by more than chance or larger batches explain. */
  public boolean isSlower(IntervalStats interval) {
    return isSlowerBy(1, interval);
  }

  /** As {@link #isSlower}, for a rise by this share of the usual mean. */
  boolean isSlowerBy(double share, IntervalStats interval) {
    double mean = interval.runs().meanNanos() / Math.max(1, interval.batchSize() / batchSize);
    double chance =
        4 * deviation() * Math.sqrt(1 / weight + 1.0 / (double) Math.max(1, interval.ran()));
    return isEstablished()
        && mean - meanNanos >= Math.max(share * meanNanos, Math.max(chance, MIN_RISE_NANOS));
  }

  /** Whether half the tasks fail, or the share of errors is ten points above twice the usual. */
  boolean failsMore(IntervalStats interval) {
    double share = errorShareOf(interval);
    return share >= MOSTLY_FAILING || (isEstablished() && share >= 2 * errorShare + 0.1);
  }

  /** A task can fail or time out without its run having ended, hence the bound. */
  static double errorShareOf(IntervalStats interval) {
    long errors = interval.errors();
    return errors == 0 ? 0 : (double) errors / (double) Math.max(errors, interval.ran());
  }

  private double deviation() {
    return Math.sqrt(Math.max(0, meanSquareNanos - meanNanos * meanNanos));
  }
}
