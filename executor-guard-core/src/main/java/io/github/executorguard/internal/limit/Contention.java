package io.github.executorguard.internal.limit;

import java.util.function.DoubleUnaryOperator;

/**
 * The ways in which a downstream slows as more tasks call it at once. The load is the number of
 * callers divided by the knee, which is the best number.
 */
enum Contention {
  /** It serves a fixed number at once, and the rest wait: a connection pool, or processors. */
  QUEUES(0, 0, load -> pastKnee(load, 1)),
  THRASHES_MILDLY(0, 0, load -> pastKnee(load, 1.7)),
  THRASHES(1, 1, load -> pastKnee(load, 2.7)),
  /** Ever more tasks fail or time out. */
  FAILS(1, 1, load -> pastKnee(load, 8)),
  /** It fails the excess at once, so the first thread too many can fail any number of tasks. */
  REFUSES(1, 1, load -> load > 1 ? Round.MAX_FAILURE_COST : 1),
  /** It thrashes, and other pools cause part of the load. So this pool sees part of its effect. */
  SHARED(6, 0, load -> pastKnee(load, 0.6)),
  /** Part of each call is serial. The knee is where 15/16 of the highest throughput is reached. */
  SERIALIZES(3, 17, load -> 1 + 15 * load),
  /** Each pair of callers costs something, as with a contended lock. */
  INTERFERES(2, 9, load -> 1 + load * load);

  /** Tasks that an overload has slowed stay slow, so its loss grows by this power of that. */
  private static final double LINGERING = 0.2;

  /** Far below the knee, few tasks end and little is learned, so that loss grows by this power. */
  private static final double BLINDNESS = 0.15;

  /** No overload counts as worse than this, or an unlikely one would stop the climb. */
  private static final double WORST_LOSS = 1.75;

  /** Refusals cost few tasks, because the limit drops as soon as they begin. */
  private static final double REFUSAL_LOSS = 0.08;

  /** The price of threads past the knee, even where they do no harm. */
  private static final double EXCESS = 0.08;

  /** The squared error that a fit starts with. Noise imitates the gentle curves, so they pay. */
  final double firstPenalty;

  /** The same after a change. Other pools cause changes, and then imitate the gentle curves. */
  final double laterPenalty;

  @SuppressWarnings("ImmutableEnumChecker") // a function without state
  private final DoubleUnaryOperator slowdown;

  Contention(double firstPenalty, double laterPenalty, DoubleUnaryOperator slowdown) {
    this.firstPenalty = firstPenalty;
    this.laterPenalty = laterPenalty;
    this.slowdown = slowdown;
  }

  private static double pastKnee(double load, double power) {
    return Math.pow(Math.max(1, load), power);
  }

  /** Returns by what factor a task's cost rises at this load. */
  double slowdown(double load) {
    return slowdown.applyAsDouble(load);
  }

  /** Returns what running at this load loses, as a share of the throughput at the knee. */
  double loss(double load) {
    if (this == SHARED) {
      return THRASHES_MILDLY.loss(load); // the other pools' loss counts too
    }
    double slower = slowdown(load) / slowdown(1);
    if (load <= 1) {
      return (1 - load / slower) * Math.pow(load, -BLINDNESS);
    }
    double lost =
        this == REFUSES
            ? REFUSAL_LOSS
            : Math.max(0, 1 - load / slower) * Math.pow(slower, LINGERING);
    return Math.min(WORST_LOSS, lost) + EXCESS * Math.log(load);
  }
}
