package io.github.executorguard.internal.limit;

/**
 * The runs that started in one period, during which the limit stayed the same. A run is a task or a
 * batch. A run that has not ended counts with a guess at its time, so the figures improve for as
 * long as the round is kept. Not thread-safe.
 */
final class Round {

  /** A run that is under way is taken to last this many times as long as it has so far. */
  private static final double GUESS = 1.45;

  /** How far any measurement is off, for reasons that do not average out. */
  private static final double NOISE = 0.045;

  /** Once this share of the runs has ended, the guess for the rest is of use. */
  private static final double MOST = 0.85;

  /** A queue delays a run by the load at its start, and a processor by the later load too. */
  private static final double NEXT_LOAD = 0.25;

  /** The logarithm of a mean is too low by up to half its variance, which favours small rounds. */
  private static final double BIAS = 0.35;

  /** A failure counts twice: one that is instant takes no time, but its task is lost. */
  private static final double FAILURE_WEIGHT = 2;

  /** Failures count up to this many runs for each success: one thread can fail any number. */
  private static final double MAX_TRIES = 3;

  /** The most by which failures multiply the cost. */
  static final double MAX_FAILURE_COST = Math.pow(MAX_TRIES, FAILURE_WEIGHT);

  /** With fewer at once than this, tasks that arrive at random also look like fixed callers. */
  private static final int SEVERAL = 5;

  private long openedAt;
  private int started;
  private int running;
  private int succeeded;
  private int peakThreads;
  private boolean heldBack;
  private double threadSum;

  /** For the runs under way, the sum of their start times, counted from {@link #openedAt}. */
  private double startSum;

  // Sums over the successful runs, of the time for each task.
  private double timeSum;
  private double timeSquares;

  void open(long now) {
    openedAt = now;
    heldBack = false;
    started = running = succeeded = peakThreads = 0;
    threadSum = startSum = timeSum = timeSquares = 0;
  }

  void onStart(long startedAt, int threads) {
    started++;
    running++;
    peakThreads = Math.max(peakThreads, threads);
    threadSum += threads;
    startSum += (double) (startedAt - openedAt);
  }

  void onEnd(long startedAt, long now, int successes) {
    running--;
    startSum -= (double) (startedAt - openedAt);
    if (successes > 0) {
      double time = Math.max(1.0, (double) (now - startedAt)) / successes;
      succeeded++;
      timeSum += time;
      timeSquares += time * time;
    }
  }

  /** The runs under way will meet another load than the one they started in, by this factor. */
  void onLimitChange(double factor) {
    threadSum *= Math.pow(factor, NEXT_LOAD * running / Math.max(1, started));
  }

  /** Failures made the limit drop. They count as if they had gone on. */
  void onHeldBack() {
    heldBack = true;
  }

  long age(long now) {
    return now - openedAt;
  }

  int started() {
    return started;
  }

  int succeeded() {
    return succeeded;
  }

  /** Returns how many runs have succeeded, or still may. */
  int samples() {
    return succeeded + running;
  }

  boolean hasFailures() {
    return samples() < started;
  }

  boolean hasMostlyEnded() {
    return started - running >= MOST * started;
  }

  /**
   * Returns how many runs were under way when the average one started, itself included. If some
   * failed, it is the most: a downstream refuses at the peaks, too quickly to raise a mean.
   */
  double threads() {
    return hasFailures() ? peakThreads : Math.max(1, threadSum / started);
  }

  /** Returns whether several callers each start a run as soon as their last one has ended. */
  boolean hasFixedCallers() {
    return peakThreads >= SEVERAL && peakThreads - threadSum / started <= 1;
  }

  private double guess(long now) {
    return running == 0 ? 1 : Math.max(1, GUESS * ((double) age(now) - startSum / running));
  }

  double endedTime() {
    return timeSum;
  }

  double totalTime(long now) {
    return timeSum + running * guess(now);
  }

  double totalSquares(long now) {
    return timeSquares + running * guess(now) * guess(now);
  }

  /** Returns the logarithm of the time for each success, given the variance of a run's time. */
  double cost(double ofOneRun, long now) {
    double mean = totalTime(now) / samples() * (1 + BIAS * ofOneRun / samples());
    double tries = heldBack ? MAX_TRIES : Math.min(MAX_TRIES, (double) started / samples());
    return Math.log(mean) + FAILURE_WEIGHT * Math.log(tries);
  }

  /** Returns the sum of the runs' squared distances from the mean, relative to the mean. */
  double deviations(long now) {
    double mean = totalTime(now) / samples();
    return totalSquares(now) / (mean * mean) - samples();
  }

  /** Returns the variance of {@link #cost}, given that of a run's time and how often runs fail. */
  double noise(double ofOneRun, double failureShare) {
    double failures = Math.max(failureShare, 1 - (double) samples() / started);
    return (ofOneRun + FAILURE_WEIGHT * FAILURE_WEIGHT * failures) / samples() + NOISE * NOISE;
  }
}
