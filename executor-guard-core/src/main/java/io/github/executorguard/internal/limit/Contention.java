package io.github.executorguard.internal.limit;

/** The ways in which a downstream slows as more tasks call it at once. */
enum Contention {
  /** It serves a fixed number at once, and the rest wait: a connection pool, or processors. */
  QUEUES(1, load -> beyondBest(load, 1)),
  THRASHES_MILDLY(1, load -> beyondBest(load, 1.6)),
  THRASHES(1, load -> beyondBest(load, 2.5)),
  /** It fails what it cannot serve. */
  REFUSES(1, load -> beyondBest(load, 8)),
  /** Part of each call is serial. The best is where 15/16 of the highest throughput is reached. */
  SERIALIZES(0.2, load -> 1 + 15 * load),
  /** Each pair of callers costs something, as with a contended lock. */
  INTERFERES(0.2, load -> 1 + load * load),
  /** As {@link #QUEUES}, but the waiting sets in gradually. */
  FILLS(0.2, load -> Math.cbrt(1 + 8 * load * load * load)),
  /**
   * Other pools call it too, so this pool's own threads explain only part of the slowing. Each pool
   * would gain by adding threads, and all would lose. So the best is where the slowing begins.
   */
  SHARED(2, load -> beyondBest(load, 0.6));

  private interface Slowdown {
    double at(double load);
  }

  /** How likely it is beforehand. Noise imitates a gradual curve, so those need more evidence. */
  final double prior;

  @SuppressWarnings("ImmutableEnumChecker") // a function without state
  private final Slowdown slowdown;

  Contention(double prior, Slowdown slowdown) {
    this.prior = prior;
    this.slowdown = slowdown;
  }

  private static double beyondBest(double load, double power) {
    return load <= 1 ? 1 : Math.pow(load, power);
  }

  /** Returns by what factor a task's cost rises at this multiple of the best number of threads. */
  double slowdown(double load) {
    return slowdown.at(load);
  }

  /** Returns how far a measurement strays for reasons that do not average out, as a share. */
  double noise() {
    return this == SHARED ? 0.2 : 0.035;
  }
}
