package io.github.executorguard.internal.limit;

import java.util.Arrays;

/**
 * Keeps the latest {@link Round}s, and estimates what share of the best throughput each limit would
 * lose.
 *
 * <p>A round's figures improve as its runs end, so each {@link #update} fits the kept rounds again.
 * A round that is no longer kept has been fitted for good. Only the constructor and {@link #setMax}
 * need memory. Not thread-safe.
 */
final class CapacityEstimate {
  /** More rounds did no better in simulation, and each adds to the work of an update. */
  private static final int ROUNDS = 24;

  /** The length of runs is taken from this many rounds. */
  private static final int RECENT = 7;

  /** A few runs may miss a rare long kind, so the variance starts from one run that has this. */
  private static final double ASSUMED_VARIANCE = 4;

  /** The wait for long runs is at most this many mean run times, since a run may never end. */
  private static final double LONGEST_WAIT = 12;

  /** What is less likely than this is not put down to chance, even among thousands of runs. */
  private static final double CHANCE = 1e-6;

  private final Round[] rounds = new Round[ROUNDS];
  private final Round unread = new Round();
  private int newest;
  private int max = 1;
  private CurveFit settled = new CurveFit(max);
  private CurveFit fit = new CurveFit(max);

  // By the steps of CurveFit.
  private final double[] losses = new double[CurveFit.STEPS + 1];
  private int top;
  private int best;

  private double runVariance = 1;
  private double failureShare;
  private double meanRunTime;
  private double longRunTime;

  CapacityEstimate(long now) {
    Arrays.setAll(rounds, _ -> new Round());
    for (Round round : rounds) {
      round.open(now);
    }
  }

  /** A new maximum forgets all but the kept rounds. */
  void setMax(int maxThreads) {
    if (maxThreads != max) {
      CurveFit empty = new CurveFit(maxThreads);
      fit = new CurveFit(maxThreads);
      settled = empty;
      max = maxThreads;
    }
  }

  private Round round(int age) {
    return rounds[Math.floorMod(newest - age, ROUNDS)];
  }

  Round current() {
    return round(0);
  }

  /** Begins a round at this time, which must be later than every start so far. */
  void openRound(long now) {
    if (current().started() > 0) {
      newest = (newest + 1) % ROUNDS;
      add(current(), now, settled);
    }
    current().open(now);
  }

  /** Returns the round of a run that started at this time. If that is gone, it is a dummy. */
  Round roundOf(long startedAt) {
    for (int age = 0; age < ROUNDS; age++) {
      if (round(age).age(startedAt) >= 0) {
        return round(age);
      }
    }
    return unread;
  }

  /** Estimates from this round and the older ones. */
  void update(Round latest, long now) {
    measureNoise(now);
    fit.copy(settled);
    int age = ROUNDS;
    do {
      add(round(--age), now, fit);
    } while (round(age) != latest);
    measureRunTimes(age, now);

    top = CurveFit.stepOf(max) + 1;
    fit.writeLosses(losses, top);
    best = 0;
    for (int step = 1; step <= top; step++) {
      best = losses[step] < losses[best] ? step : best;
    }
  }

  private void add(Round round, long now, CurveFit to) {
    if (round.samples() > 0) {
      to.add(
          round.threads(),
          round.cost(runVariance, now),
          round.noise(runVariance, failureShare),
          round.hasFailures());
    }
  }

  private void measureNoise(long now) {
    double deviations = ASSUMED_VARIANCE;
    double runs = 1;
    double started = 0;
    double failed = 0;
    for (Round round : rounds) {
      started += round.started();
      failed += round.started() - round.samples();
      if (round.succeeded() > 0 && round.hasMostlyEnded()) {
        deviations += round.deviations(now);
        runs += round.samples() - 1;
      }
    }
    runVariance = deviations / runs;
    failureShare = failed / started;
  }

  private void measureRunTimes(int first, long now) {
    double time = 0;
    double squares = 0;
    double ended = 0;
    int succeeded = 0;
    for (int age = first; age < Math.min(ROUNDS, first + RECENT); age++) {
      Round round = round(age);
      if (age > first && round.samples() == 1 && round.succeeded() == 0) {
        continue; // a lone run that goes on may be a loop, and says nothing of the others
      }
      time += round.totalTime(now);
      squares += round.totalSquares(now);
      ended += round.endedTime();
      succeeded += round.succeeded();
    }
    meanRunTime = succeeded == 0 ? meanRunTime : ended / succeeded;
    longRunTime = time == 0 ? longRunTime : Math.min(squares / time, LONGEST_WAIT * meanRunTime);
  }

  /** Returns whether so many failures in a row are too many for chance. */
  boolean isTooManyFailures(int inRow) {
    return Math.pow(failureShare, inRow) < CHANCE;
  }

  /** Returns the limit that is expected to lose least. */
  double best() {
    return CurveFit.threadsAt(best);
  }

  /** Returns what even the best limit is expected to lose. It is near 0 if the estimate is sure. */
  double doubt() {
    return losses[best];
  }

  /** Returns the highest limit that is expected to lose at most this much more than the best. */
  double highestWithin(double loss) {
    return furthestWithin(loss, 1);
  }

  /** Returns the lowest such limit. */
  double lowestWithin(double loss) {
    return furthestWithin(loss, -1);
  }

  private double furthestWithin(double loss, int direction) {
    int step = best + direction;
    while (step >= 0 && step <= top && losses[step] <= losses[best] + loss) {
      step += direction;
    }
    return CurveFit.threadsAt(step - direction);
  }

  /** Returns the variance of a run's cost: 0.1 for even run times, and over 1 for a long tail. */
  double runVariance() {
    return runVariance;
  }

  /** Returns the mean time of the recent runs that have succeeded. */
  double meanRunTime() {
    return meanRunTime;
  }

  /** Returns how long the run takes that a thread is busy with at a random moment. */
  double longRunTime() {
    return longRunTime;
  }
}
