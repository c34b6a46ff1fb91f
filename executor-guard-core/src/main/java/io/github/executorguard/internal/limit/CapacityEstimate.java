package io.github.executorguard.internal.limit;

import io.github.executorguard.internal.limit.Round.Mean;
import java.util.Arrays;

/**
 * Keeps the latest {@link Round}s, and estimates from them where the knee is: the fewest threads
 * that give the best throughput.
 *
 * <p>Each {@link #update} starts from nothing but the rounds. So no wrong belief outlives them, and
 * a round that happened to hold only short tasks loses its weight once long ones have been seen.
 * Only the constructor and {@link #setMax} need memory. Not thread-safe.
 */
final class CapacityEstimate {
  /** More rounds did no better in simulation, and each adds to the work of an update. */
  private static final int ROUNDS = 64;

  /** Each round counts for this share of the next newer one, so that slow changes are followed. */
  private static final double FADING = 0.98;

  /** The length of runs is taken from this many rounds. */
  private static final int RECENT = 7;

  /**
   * A few runs may miss a rare long kind, so the variance starts from this many of a heavy tail.
   */
  private static final double ASSUMED_RUNS = 3;

  /** The odds that the geometric mean misleads, and that the arithmetic one must decide alone. */
  private static final double DOUBT = 0.3;

  /** The wait for long runs is at most this many mean run times, since a run may never end. */
  private static final double LONGEST_WAIT = 12;

  private final Round[] rounds = new Round[ROUNDS];
  private final Round unread = new Round();
  private int newest;
  private KneeFit fit = new KneeFit(1);
  private final double[] probabilities = new double[KneeFit.MAX_KNEES];
  private final double[] geometric = new double[KneeFit.MAX_KNEES];
  private double runVariance = 1;
  private double meanRunTime;
  private double longRunTime;
  private double guessedShare;

  CapacityEstimate(long now) {
    Arrays.setAll(rounds, i -> new Round());
    for (Round round : rounds) {
      round.open(now);
    }
  }

  void setMax(int maxThreads) {
    fit = new KneeFit(maxThreads);
  }

  private Round round(int age) {
    return rounds[Math.floorMod(newest - age, ROUNDS)];
  }

  Round current() {
    return round(0);
  }

  /** Begins a round at this time, which must be later than every start so far. */
  void openRound(long now) {
    newest = current().started() > 0 ? (newest + 1) % ROUNDS : newest;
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

  /** Estimates from this round and the older ones. It must have samples. */
  void update(Round latest, long now) {
    int first = 0;
    while (round(first) != latest) {
      first++;
    }
    double ofGeometric = fit(Mean.GEOMETRIC, first, now, geometric);
    runVariance = Math.sqrt(ofGeometric * fit(Mean.ARITHMETIC, first, now, probabilities));
    for (int knee = 0; knee < fit.knees; knee++) {
      probabilities[knee] *= geometric[knee] + DOUBT / fit.knees;
    }
    double time = 0;
    double squares = 0;
    double guessed = 0;
    int succeeded = 0;
    for (int age = first; age < first + RECENT; age++) {
      if (age > first && round(age).samples() == 1 && round(age).succeeded() == 0) {
        continue; // a lone run that goes on may be a loop, and says nothing of the others
      }
      time += round(age).totalTime(now);
      squares += round(age).totalSquares(now);
      guessed += round(age).guessedTime(now);
      succeeded += round(age).succeeded();
    }
    meanRunTime = succeeded == 0 ? meanRunTime : (time - guessed) / succeeded;
    longRunTime = Math.min(squares / time, LONGEST_WAIT * meanRunTime);
    guessedShare = guessed / time;
  }

  /** Writes each knee's probability by this mean, and returns the variance of a single run. */
  private double fit(Mean mean, int first, long now, double[] into) {
    double deviations = ASSUMED_RUNS * mean.heavyTail;
    double runs = ASSUMED_RUNS;
    double started = 0;
    double failed = 0;
    for (Round round : rounds) {
      started += round.started();
      failed += round.started() - round.samples();
      if (round.succeeded() > 0 && round.hasMostlyEnded()) {
        deviations += round.deviations(mean, now);
        runs += round.samples() - 1;
      }
    }
    fit.clear();
    double share = 1;
    for (int age = first; age < ROUNDS; age++, share *= FADING) {
      Round round = round(age);
      if (round.samples() > 0) {
        double variance = round.variance(deviations / runs, failed / started);
        fit.add(round.threads(), round.cost(mean, now), variance, share);
      }
    }
    fit.writeProbabilities(into);
    return deviations / runs;
  }

  /** Returns the number of threads that the knee is at or below, with this probability. */
  double quantile(double probability) {
    double left = 0;
    for (int knee = 0; knee < fit.knees; knee++) {
      left += probability * probabilities[knee];
    }
    int knee = 0;
    while (knee < fit.knees - 1 && left > probabilities[knee]) {
      left -= probabilities[knee++];
    }
    return KneeFit.threadsAt(knee);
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

  /** Returns what share of the recent run time is a guess, because those runs have not ended. */
  double guessedShare() {
    return guessedShare;
  }
}
