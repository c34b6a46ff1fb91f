package io.github.executorguard.internal.limit;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/**
 * Fits measured costs to many curves at once: one for each kind of {@link Contention} and each
 * possible knee. For each curve it keeps the squared error so far, and a Kalman filter of the base
 * cost, which is the cost without contention. Costs are logarithms, and thread counts are steps on
 * a logarithmic scale.
 *
 * <p>The downstream may change at any time. For a fixed penalty, a curve may start again from the
 * best one (the knee has moved), or take a new base cost (every task has become slower or faster).
 * So no curve is ruled out for good.
 *
 * <p>Only the constructor needs memory. Not thread-safe.
 */
final class CurveFit {
  /** Step {@code i} is e to the power of {@code i} times this, so steps are 7% apart. */
  private static final double SPACING = 0.07;

  /** So many steps reach past a million threads. */
  static final int STEPS = 200;

  /** Knees go this far past the maximum size, so that "there is no contention" has weight. */
  private static final double REACH = 2;

  /** The penalty for a moved knee, as a squared error: nearly four standard deviations. */
  private static final double MOVED_KNEE = 15;

  /** What a moved knee pays more, if it also takes any base cost. */
  private static final double BOTH = 10;

  /** The variance of a base cost of which nothing is known. */
  private static final double UNKNOWN = 1e9;

  /** The penalty for a new base cost, and so the most that one outlier can add. */
  private static final double NEW_BASE = 18;

  /** The variance that a base cost gains with each measurement, so slow changes are followed. */
  private static final double DRIFT = 0.00015;

  /** A curve is e times less likely for each 1 / this of squared error. */
  private static final double CONFIDENCE = 0.6;

  /** A curve that is less likely than this, against the best one, is not worth the time. */
  private static final double NEGLIGIBLE = 1e-5;

  private static final Contention[] KINDS = Contention.values();

  // For each kind, by the steps from the knee to the thread count, plus STEPS.
  private static final double[][] SLOWDOWNS = new double[KINDS.length][];
  private static final double[][] LOSSES = new double[KINDS.length][];

  static {
    for (int kind = 0; kind < KINDS.length; kind++) {
      Contention contention = KINDS[kind];
      SLOWDOWNS[kind] = tableOf(load -> Math.log(contention.slowdown(load)));
      LOSSES[kind] = tableOf(contention::loss);
    }
  }

  private final int knees;

  // For each curve, at kind * knees + knee.
  private final double[] errors;
  private final double[] bases;
  private final double[] variances;

  private int best;

  CurveFit(int maxThreads) {
    knees = stepOf(REACH * maxThreads);
    errors = new double[KINDS.length * knees];
    bases = new double[errors.length];
    variances = new double[errors.length];
    Arrays.setAll(errors, curve -> KINDS[curve / knees].firstPenalty);
    Arrays.fill(variances, UNKNOWN);
  }

  private static double[] tableOf(DoubleUnaryOperator ofLoad) {
    double[] table = new double[2 * STEPS + 1];
    Arrays.setAll(table, i -> ofLoad.applyAsDouble(threadsAt(i - STEPS)));
    return table;
  }

  static double threadsAt(int step) {
    return Math.exp(step * SPACING);
  }

  private static double positionOf(double threads) {
    return Math.clamp(Math.log(threads) / SPACING, 0, STEPS - 1);
  }

  /** Returns the nearest step. */
  static int stepOf(double threads) {
    return (int) Math.round(positionOf(threads));
  }

  /** Refusals begin at a whole number. A knee less than a step below that fits with or without. */
  private static double refusalStep(double threads, boolean failures) {
    double position = positionOf(threads - 0.5);
    return failures ? Math.ceil(position) : Math.floor(position);
  }

  /** The other fit must have the same maximum. */
  void copy(CurveFit other) {
    System.arraycopy(other.errors, 0, errors, 0, errors.length);
    System.arraycopy(other.bases, 0, bases, 0, errors.length);
    System.arraycopy(other.variances, 0, variances, 0, errors.length);
    best = other.best;
  }

  /** Adds a measurement that is newer than all before it, and says whether any of it failed. */
  void add(double threads, double cost, double noise, boolean failures) {
    double bestError = errors[best];
    double bestBase = bases[best];
    double bestVariance = variances[best];
    best = 0;
    for (int kind = 0, curve = 0; kind < KINDS.length; kind++) {
      double[] slowdowns = SLOWDOWNS[kind];
      boolean refuses = KINDS[kind] == Contention.REFUSES;
      double position = refuses ? refusalStep(threads, failures) : positionOf(threads);
      int offset = STEPS + (int) position;
      for (int knee = 0; knee < knees; knee++, curve++) {
        // Every other knee allows for a new base cost too, in case the best curve's is wrong.
        boolean anyBase = knee % 2 == 1;
        double restart = MOVED_KNEE + KINDS[kind].laterPenalty + (anyBase ? BOTH : 0);
        boolean moved = errors[curve] - bestError > restart;
        double base = moved ? bestBase : bases[curve];
        double variance = (moved ? (anyBase ? UNKNOWN : bestVariance) : variances[curve]) + DRIFT;
        double below = slowdowns[offset - knee];
        double miss = cost - base - below - position % 1 * (slowdowns[offset - knee + 1] - below);
        double error =
            refuses && !failures && below > 0 ? NEW_BASE : miss * miss / (variance + noise);
        double gain = error > NEW_BASE ? 1 : variance / (variance + noise);
        errors[curve] = (moved ? restart : errors[curve] - bestError) + Math.min(error, NEW_BASE);
        bases[curve] = base + gain * miss;
        variances[curve] = gain * noise;
        best = errors[curve] < errors[best] ? curve : best;
      }
    }
  }

  /** Writes the loss to expect at each step up to the top one, against the best of those steps. */
  void writeLosses(double[] losses, int top) {
    Arrays.fill(losses, 0);
    double total = 0;
    for (int curve = 0; curve < errors.length; curve++) {
      double weight = Math.exp(CONFIDENCE * (errors[best] - errors[curve]));
      if (weight > NEGLIGIBLE) {
        double[] table = LOSSES[curve / knees];
        int offset = STEPS - curve % knees;
        double unavoidable = table[Math.min(STEPS, offset + top)];
        for (int step = 0; step <= top; step++) {
          losses[step] += weight * (table[offset + step] - unavoidable);
        }
        total += weight;
      }
    }
    for (int step = 0; step <= top; step++) {
      losses[step] /= total;
    }
  }
}
