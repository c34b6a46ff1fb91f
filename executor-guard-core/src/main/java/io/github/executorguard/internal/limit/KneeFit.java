package io.github.executorguard.internal.limit;

import java.util.Arrays;

/**
 * A least-squares fit of cost against threads. For each kind of {@link Contention} and each
 * possible knee, it keeps the cost without contention that fits best, and the squared error.
 *
 * <p>Measurements come newest first. One that no curve can reconcile with the newer ones is left
 * out: either the downstream has changed since, or it was an outlier. Only the constructor needs
 * memory. Not thread-safe.
 */
final class KneeFit {
  /** Knee number {@code i} is e to the power of {@code i} times this, so they are 7% apart. */
  private static final double SPACING = 0.07;

  /** So many knees reach past a million threads. */
  static final int MAX_KNEES = 200;

  /** Knees go this far past the maximum size, so that "there is no contention" has weight. */
  private static final double REACH = 2;

  /** A measurement is left out if it adds this squared error: four standard deviations. */
  private static final double CONTRADICTION = 16;

  /** Errors are not independent, so a squared error counts for less than the usual half. */
  private static final double CONFIDENCE = 0.28;

  private static final Contention[] KINDS = Contention.values();

  /** For each kind, the logarithm of its slowdown, from the highest load to the lowest. */
  private static final double[][] CURVES =
      Arrays.stream(KINDS).map(KneeFit::curveOf).toArray(double[][]::new);

  final int knees;
  private final double[][] baseCosts;
  private final double[][] errors;
  private double weightSum;
  private double leastError;

  KneeFit(int maxThreads) {
    knees = indexOf(REACH * maxThreads);
    baseCosts = new double[KINDS.length][knees];
    errors = new double[KINDS.length][knees];
  }

  private static double[] curveOf(Contention kind) {
    double[] curve = new double[2 * MAX_KNEES];
    Arrays.setAll(curve, i -> Math.log(kind.slowdown(threadsAt(MAX_KNEES - i))));
    return curve;
  }

  static double threadsAt(int knee) {
    return Math.exp(knee * SPACING);
  }

  private static int indexOf(double threads) {
    return (int) Math.min(MAX_KNEES, Math.round(Math.log(threads) / SPACING));
  }

  void clear() {
    weightSum = 0;
    leastError = 0;
    for (int kind = 0; kind < KINDS.length; kind++) {
      Arrays.fill(baseCosts[kind], 0);
      Arrays.fill(errors[kind], KINDS[kind].penalty);
    }
  }

  /** Adds a measurement, of which only this share counts. */
  void add(double threads, double cost, double variance, double share) {
    int offset = MAX_KNEES - indexOf(threads);
    if (weightSum > 0 && !fitsAnyCurve(offset, cost, variance + 1 / weightSum)) {
      return;
    }
    double gain = share / (share + weightSum * variance);
    double weight = weightSum * gain;
    double least = Double.MAX_VALUE;
    for (int kind = 0; kind < KINDS.length; kind++) {
      for (int knee = 0; knee < knees; knee++) {
        double miss = miss(kind, knee, offset, cost);
        double error = errors[kind][knee] + weight * miss * miss;
        baseCosts[kind][knee] += gain * miss;
        errors[kind][knee] = error;
        least = error < least ? error : least;
      }
    }
    leastError = least;
    weightSum += share / variance;
  }

  private boolean fitsAnyCurve(int offset, double cost, double variance) {
    for (int kind = 0; kind < KINDS.length; kind++) {
      for (int knee = 0; knee < knees; knee++) {
        double miss = miss(kind, knee, offset, cost);
        if (miss * miss < (leastError + CONTRADICTION - errors[kind][knee]) * variance) {
          return true;
        }
      }
    }
    return false;
  }

  private double miss(int kind, int knee, int offset, double cost) {
    return cost - CURVES[kind][offset + knee] - baseCosts[kind][knee];
  }

  /** Writes the probability of each knee into the array. */
  void writeProbabilities(double[] into) {
    double total = 0;
    for (int knee = 0; knee < knees; knee++) {
      into[knee] = 0;
      for (double[] ofKind : errors) {
        into[knee] += Math.exp(CONFIDENCE * (leastError - ofKind[knee]));
      }
      total += into[knee];
    }
    for (int knee = 0; knee < knees; knee++) {
      into[knee] /= total;
    }
  }
}
