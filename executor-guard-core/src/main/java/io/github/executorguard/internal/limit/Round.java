package io.github.executorguard.internal.limit;

/**
 * One measurement of the cost of a task, made while the limit stays the same. A run is a task or a
 * batch. Idle time has no part in any figure. Not thread-safe.
 */
final class Round {
  /** The spread of run times is taken from about this many runs: enough to meet the long ones. */
  private static final int SPREAD_RUNS = 300;

  /** A few runs usually understate the spread, so it is doubled at this many, and less later. */
  private static final int FEW_RUNS = 6;

  /** A few runs may also miss a rare long kind, so the spread of one run counts as this much. */
  private static final double UNSEEN_SPREAD = 4;

  /** At this spread, a few long runs take most of the time. It is 1 for exponential run times. */
  private static final double WIDE_SPREAD = 3;

  private long startedAt;
  private int runs;
  private int successfulRuns;
  private int peakRunning;
  private long successes;
  private double runTime;
  private double runTimeSquares;
  private double threadTime;
  private double threadTimeByThreads;

  // The squared coefficient of variation of run times in earlier rounds, and its degrees of
  // freedom.
  private double earlierSpread;
  private double earlierRuns;

  void restart(long now) {
    if (runs > 1) {
      earlierSpread = spread();
      earlierRuns = Math.min(SPREAD_RUNS, earlierRuns + runs - 1);
    }
    startedAt = now;
    runs = 0;
    successfulRuns = 0;
    peakRunning = 0;
    successes = 0;
    runTime = 0;
    runTimeSquares = 0;
    threadTime = 0;
    threadTimeByThreads = 0;
  }

  void addTime(long nanos, int running) {
    peakRunning = Math.max(peakRunning, running);
    threadTime += (double) nanos * running;
    threadTimeByThreads += (double) nanos * running * running;
  }

  void addRun(long nanos, int successfulTasks) {
    double time = (double) Math.max(1, nanos);
    runs++;
    successfulRuns += Math.min(1, successfulTasks);
    successes += successfulTasks;
    runTime += time;
    runTimeSquares += time * time;
  }

  long age(long now) {
    return now - startedAt;
  }

  int runs() {
    return runs;
  }

  boolean allFailed() {
    return successes == 0;
  }

  /**
   * Returns how many tasks were running beside the average one, itself included. If some failed, it
   * is the most that ran at once: a downstream refuses at the peaks, and too quickly to raise a
   * mean.
   */
  double threads() {
    return successfulRuns < runs && threadTime > 0
        ? peakRunning
        : threadTimeByThreads / Math.max(1, threadTime);
  }

  double threadTimePerRun() {
    return threadTime / runs;
  }

  /**
   * Returns the logarithm of the thread time for each success. A failure counts twice: one that is
   * instant takes no thread time, but its task is lost all the same.
   */
  double cost() {
    return Math.log(threadTime / (double) successes / successShare());
  }

  /** Returns the variance of {@link #cost} that comes from measuring only so many runs. */
  double variance() {
    double seen = earlierRuns + runs;
    double ofTimes = spread() + (FEW_RUNS * spread() + UNSEEN_SPREAD) / seen;
    double ofFailures = 4 * (1 / successShare() - 1);
    // Long runs that span rounds show as a gap between the time spent and that of the ended runs.
    double gap = Math.log(Math.max(1, threadTime) / runTime);
    return (ofTimes + ofFailures) / runs + gap * gap * Math.min(1, spread() / WIDE_SPREAD);
  }

  private double successShare() {
    return (double) successfulRuns / runs;
  }

  /** Returns the squared coefficient of variation of recent run times. */
  double spread() {
    double own = runs == 0 ? 0 : runTimeSquares * runs / (runTime * runTime) - 1;
    return (earlierSpread * earlierRuns + own * runs) / Math.max(1, earlierRuns + runs - 1);
  }
}
