package io.github.executorguard.benchmarks.goodput;

import io.github.executorguard.benchmarks.goodput.KeyScript.Arrival;
import io.github.executorguard.benchmarks.report.Samples;
import java.util.function.IntFunction;

/**
 * How one contender did in the scored time of one shape of keys.
 *
 * @param quietPercent the quiet tasks that were answered in time
 * @param poolPercent the thread time that went to answers in time, as a share of the limit
 * @param waitMillis those of the quiet tasks; one that never started waited until the end
 * @param perSecond the tasks that were answered, in time or not
 * @param lagMillis the 99th percentile of the generator's lateness
 */
record KeyScore(
    double quietPercent,
    double poolPercent,
    Samples waitMillis,
    double perSecond,
    double lagMillis) {

  /** When a task started, stopped and was answered; 0 stands for never. */
  record Run(long start, long stop, long answer) {}

  static KeyScore of(KeyScript script, IntFunction<Run> runs, double lagMillis) {
    Samples waits = new Samples();
    long length = script.scoredTo - script.scoredFrom;
    long limit = script.shape.threads() * length;
    long useful = 0;
    int quiet = 0;
    int quietInTime = 0;
    int answered = 0;
    for (int i = 0; i < script.arrivals.size(); i++) {
      Arrival arrival = script.arrivals.get(i);
      Run run = runs.apply(i);
      boolean inTime = run.answer() != 0 && run.answer() <= arrival.at() + script.timeout;
      if (inTime) {
        useful += scoredPart(script, run.start(), run.stop());
      } else if (arrival.taskTime() > script.timeout) {
        // No pool can answer this task, or know that before it has run for the timeout.
        limit -=
            scoredPart(script, run.start(), Math.min(run.stop(), run.start() + script.timeout));
      }
      answered += isScored(script, run.answer()) ? 1 : 0;
      if (!arrival.noisy() && isScored(script, arrival.at())) {
        quiet++;
        quietInTime += inTime ? 1 : 0;
        waits.add(((run.start() == 0 ? script.end : run.start()) - arrival.at()) / 1e6);
      }
    }
    return new KeyScore(
        100.0 * quietInTime / quiet,
        100.0 * useful / limit,
        waits,
        answered * 1e9 / length,
        lagMillis);
  }

  private static boolean isScored(KeyScript script, long time) {
    return time >= script.scoredFrom && time < script.scoredTo;
  }

  private static long scoredPart(KeyScript script, long from, long to) {
    return Math.max(0, Math.min(to, script.scoredTo) - Math.max(from, script.scoredFrom));
  }

  double lesserPercent() {
    return Math.min(quietPercent, poolPercent);
  }
}
