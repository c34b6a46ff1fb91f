package io.github.executorguard.benchmarks.goodput;

import io.github.executorguard.benchmarks.report.Samples;
import java.util.function.IntToLongFunction;

/**
 * How one contender did in one shape.
 *
 * @param percent the answers in time, as a share of the limit
 * @param medianMillis the latency of those that arrived in the second half of the scored phase, or
 *     NaN if there were none
 */
record Score(double percent, double medianMillis) {
  /** Scores the times at which a script's arrivals were answered; 0 stands for never. */
  static Score of(Script script, IntToLongFunction answeredAt, int limit) {
    long halfway = (script.scoredFrom + script.end) / 2;
    Samples latencies = new Samples();
    int inTime = 0;
    for (int i = 0; i < script.arrivals.length; i++) {
      long arrival = script.arrivals[i];
      long answer = answeredAt.applyAsLong(i);
      long deadline = Math.min(script.end, arrival + script.shape.timeout());
      if (arrival >= script.scoredFrom && answer != 0 && answer <= deadline) {
        inTime++;
        if (arrival >= halfway) {
          latencies.add((answer - arrival) / 1e6);
        }
      }
    }
    return new Score(100.0 * inTime / limit, latencies.median());
  }
}
