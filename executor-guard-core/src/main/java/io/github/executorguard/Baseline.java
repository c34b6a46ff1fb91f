package io.github.executorguard;

/**
 * How a pool's tasks usually behave: weighted means over about its last ten busy minutes.
 *
 * @param weight how many tasks the means stand on
 */
record Baseline(
    double weight, double meanNanos, double meanSquareNanos, double errorShare, double batchSize) {
  static final Baseline NONE = new Baseline(0, 0, 0, 0, 1);

  /** A share of errors that is never usual. */
  private static final double MOSTLY_FAILING = 0.5;

  private static final double KEPT_EACH_SECOND = 1 - 1.0 / 600;
  private static final double SOONEST_STALL_NANOS = 10e9;
  private static final int FEWEST_TASKS = 5;

  /** A smaller rise is a scheduler's or a collector's doing as often as a downstream's. */
  private static final double LEAST_RISE_NANOS = 5e6;

  static Baseline of(Span span) {
    return new Baseline(
        (double) span.ran(),
        span.runs.meanNanos(),
        span.runs.meanSquareNanos(),
        errorShareOf(span),
        span.batchSize());
  }

  /** Returns how long a task must run to count as hung, given a run time that few pass. */
  static double stallNanos(double longRunNanos) {
    return Math.max(SOONEST_STALL_NANOS, 3 * longRunNanos);
  }

  /** Adds later tasks, and lets the earlier ones fade by a second's worth. */
  Baseline plus(Baseline later) {
    if (later.weight == 0) {
      return this;
    }
    double total = weight * KEPT_EACH_SECOND + later.weight;
    double share = later.weight / total;
    return new Baseline(
        total,
        meanNanos + share * (later.meanNanos - meanNanos),
        meanSquareNanos + share * (later.meanSquareNanos - meanSquareNanos),
        errorShare + share * (later.errorShare - errorShare),
        batchSize + share * (later.batchSize - batchSize));
  }

  boolean isEstablished() {
    return weight >= FEWEST_TASKS;
  }

  boolean mostlyFails() {
    return errorShare >= MOSTLY_FAILING;
  }

  /** Returns a run time that few tasks pass; 0 if none has ever ended. */
  double longRunNanos() {
    return meanNanos + 2 * deviation();
  }

  /** Whether the mean run time has doubled, by more than chance or larger batches explain. */
  boolean isSlower(Span span) {
    return isSlowerBy(1, span);
  }

  /** As {@link #isSlower}, for a rise by this share of the usual mean. */
  boolean isSlowerBy(double share, Span span) {
    double mean = span.runs.meanNanos() / Math.max(1, span.batchSize() / batchSize);
    double chance =
        4 * deviation() * Math.sqrt(1 / weight + 1.0 / (double) Math.max(1, span.ran()));
    return isEstablished()
        && mean - meanNanos >= Math.max(share * meanNanos, Math.max(chance, LEAST_RISE_NANOS));
  }

  /** Whether half the tasks fail, or the share of errors is ten points above twice the usual. */
  boolean failsMore(Span span) {
    double share = errorShareOf(span);
    return share >= MOSTLY_FAILING || (isEstablished() && share >= 2 * errorShare + 0.1);
  }

  /** A task can fail or time out without its run having ended, hence the bound. */
  static double errorShareOf(Span span) {
    long errors = span.errors();
    return errors == 0 ? 0 : (double) errors / (double) Math.max(errors, span.ran());
  }

  private double deviation() {
    return Math.sqrt(Math.max(0, meanSquareNanos - meanNanos * meanNanos));
  }
}
