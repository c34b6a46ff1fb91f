package io.github.executorguard.benchmarks.goodput;

import java.util.List;

/**
 * A pool's size and timeout, and the load that it meets. The last phase is scored; those before it
 * let the pools settle, or put them in trouble.
 */
record Shape(
    String name,
    int threads,
    int taskMillis,
    Spread spread,
    int timeoutMillis,
    List<Phase> phases) {

  /**
   * A stretch of time with one kind of load.
   *
   * @param load the rate of Poisson arrivals, as a share of what the threads can do at normal speed
   * @param slowdown how many times longer than normal a task takes if it starts in this phase
   * @param burst how many more tasks arrive at one instant, once in every two timeouts
   */
  record Phase(int millis, double load, double slowdown, int burst) {}

  static long nanos(double millis) {
    return Math.round(millis * 1e6);
  }

  Phase scored() {
    return phases.getLast();
  }

  long timeout() {
    return nanos(timeoutMillis);
  }

  boolean isSustainedOverload() {
    return scored().load() * scored().slowdown() > 1;
  }

  double medianTaskMillis() {
    return spread.deck()[Spread.DECK / 2] * taskMillis * scored().slowdown();
  }

  String setting() {
    return "%d x %d ms %s, %d ms".formatted(threads, taskMillis, spread.title(), timeoutMillis);
  }
}
