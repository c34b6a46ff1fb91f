package io.github.executorguard.internal.limit;

import java.util.function.DoubleUnaryOperator;

/**
 * The ways in which a downstream slows as more tasks call it at once. The load is the number of
 * callers divided by the knee, which is the best number.
 */
enum Contention {
  /** It serves a fixed number at once, and the rest wait: a connection pool, or processors. */
  QUEUES(0, load -> pastKnee(load, 1)),
  THRASHES_MILDLY(0, load -> pastKnee(load, 1.7)),
  THRASHES(0, load -> pastKnee(load, 2.7)),
  /** It fails what it cannot serve. */
  REFUSES(0, load -> pastKnee(load, 8)),
  /** Only part of the work slows down, or other pools cause part of the load. */
  PARTLY_QUEUES(2.5, load -> pastKnee(load, 0.6)),
  /** Part of each call is serial. The knee is where 15/16 of the highest throughput is reached. */
  SERIALIZES(3, load -> 1 + 15 * load),
  /** Each pair of callers costs something, as with a contended lock. */
  INTERFERES(1, load -> 1 + load * load);

  /** The squared error that a fit starts with. Noise imitates the gentle curves, so they pay. */
  final double penalty;

  @SuppressWarnings("ImmutableEnumChecker") // a function without state
  private final DoubleUnaryOperator slowdown;

  Contention(double penalty, DoubleUnaryOperator slowdown) {
    this.penalty = penalty;
    this.slowdown = slowdown;
  }

  private static double pastKnee(double load, double power) {
    return Math.pow(Math.max(1, load), power);
  }

  /** Returns by what factor a task's cost rises at this load. */
  double slowdown(double load) {
    return slowdown.applyAsDouble(load);
  }
}
