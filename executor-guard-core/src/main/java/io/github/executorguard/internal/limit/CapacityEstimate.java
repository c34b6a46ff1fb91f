package io.github.executorguard.internal.limit;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Estimates the best number of threads from measurements of cost, which is the logarithm of the
 * thread time for each successful task.
 *
 * <p>It is a Bayesian filter over some hundreds of hypotheses. Each names a best number and a kind
 * of {@link Contention}, and keeps its own estimate of the cost without contention. A measurement
 * multiplies each one's weight by how well it predicted the cost. So measurements at all numbers of
 * threads count together, and a noisy one counts for little. Some weight always flows to "the
 * capacity has changed" and to "tasks have become faster or slower", so that old evidence fades.
 *
 * <p>The rates of change are for a tenth of a second, and were chosen by simulation. Only the
 * constructor needs memory. Not thread-safe.
 */
final class CapacityEstimate {
  /** Neighbouring best numbers differ by this factor, so the nearest is within 4%. */
  private static final double SPACING = 1.07;

  /**
   * The hypotheses reach this far past the maximum, so that "there is no contention" has weight.
   */
  private static final int REACH = 4;

  /** The chance that the capacity changes. It sets how often other limits are worth a try. */
  private static final double CAPACITY_CHANGES = 0.015;

  /** The chance that the kind of contention changes with it. */
  private static final double KIND_CHANGES = 5e-4;

  /**
   * The chance that tasks become faster. Contention cannot explain that, so it is soon believed.
   */
  private static final double SPEEDS_UP = 5e-4;

  /** The chance that tasks become slower. It is low, so that fewer threads are tried first. */
  private static final double SLOWS_DOWN = 5e-6;

  /** The chance that all changes at once. It lets the filter recover from any wrong belief. */
  private static final double ALL_CHANGES = 2e-5;

  /** How far the cost without contention drifts, as a share. */
  private static final double DRIFT = 0.005;

  /** A weight, and the mean and variance of the cost without contention. */
  private static final class Belief {
    double weight;
    double mean;
    double variance;

    void clear() {
      weight = 0;
    }

    /** Mixes another belief into this one. */
    void add(double otherWeight, double otherMean, double otherVariance) {
      if (otherWeight > 0) {
        weight += otherWeight;
        double share = otherWeight / weight;
        double gap = otherMean - mean;
        mean += share * gap;
        variance = (1 - share) * (variance + share * gap * gap) + share * otherVariance;
      }
    }

    /** Mixes in what another belief becomes after a measurement: a Kalman update. */
    void addUpdated(double chance, Belief before, double cost, double noise) {
      double spread = before.variance + noise;
      double gain = before.variance / spread;
      double error = cost - before.mean;
      // Student's t with 15 degrees of freedom, since measurements have outliers.
      double likelihood = Math.pow(1 + error * error / spread / 15, -8) / Math.sqrt(spread);
      add(chance * likelihood, before.mean + gain * error, gain * noise);
    }
  }

  /** The hypotheses of one kind share {@code ofKind}, which is the mixture of their beliefs. */
  private record Hypothesis(
      int best, Contention kind, double prior, Belief belief, Belief ofKind) {}

  /** In the order of their best numbers. */
  private final Hypothesis[] hypotheses;

  private final Belief overall = new Belief();

  CapacityEstimate(int max) {
    Map<Contention, Belief> kinds = new EnumMap<>(Contention.class);
    List<Hypothesis> all = new ArrayList<>();
    for (int best = 1; best < REACH * max; ) {
      int next = Math.max(best + 1, (int) Math.round(best * SPACING));
      // Each doubling of the best number is about as likely as any other.
      double prior = Math.log((next + 0.5) / (best + 0.5)) / Math.log(REACH * max);
      for (Contention kind : Contention.values()) {
        all.add(
            new Hypothesis(
                best, kind, prior, new Belief(), kinds.computeIfAbsent(kind, it -> new Belief())));
      }
      best = next;
    }
    hypotheses = all.toArray(Hypothesis[]::new);
  }

  /** Takes in a cost, with its variance, that was measured over this many tenths of a second. */
  void observe(double threads, double cost, double variance, double tenths) {
    double scale = overall.weight > 0 ? 1 / overall.weight : 0;
    for (Hypothesis hypothesis : hypotheses) {
      Contention kind = hypothesis.kind;
      Belief belief = hypothesis.belief;
      double ownCost = cost - Math.log(kind.slowdown(threads / hypothesis.best));
      double noise = variance + kind.noise() * kind.noise();
      double weight = scale * belief.weight;
      double newSpeed = weight * (ownCost < belief.mean ? SPEEDS_UP : SLOWS_DOWN);
      double inflow = tenths * hypothesis.prior;

      belief.variance += tenths * DRIFT * DRIFT;
      belief.clear();
      belief.addUpdated(weight, belief, ownCost, noise);
      Belief ofKind = hypothesis.ofKind;
      belief.addUpdated(inflow * CAPACITY_CHANGES * scale * ofKind.weight, ofKind, ownCost, noise);
      belief.addUpdated(
          inflow * KIND_CHANGES * kind.prior * scale * overall.weight, overall, ownCost, noise);
      belief.add(tenths * newSpeed + inflow * ALL_CHANGES * kind.prior, ownCost, noise);
    }
    summarize();
  }

  private void summarize() {
    overall.clear();
    for (Hypothesis hypothesis : hypotheses) {
      hypothesis.ofKind.clear();
    }
    for (Hypothesis hypothesis : hypotheses) {
      Belief belief = hypothesis.belief;
      overall.add(belief.weight, belief.mean, belief.variance);
      hypothesis.ofKind.add(belief.weight, belief.mean, belief.variance);
    }
  }

  /** Returns how many times as long as without contention a task of this cost takes. */
  double slowdown(double cost) {
    return overall.weight > 0 ? Math.exp(cost - overall.mean) : 1;
  }

  /** Returns the number of threads that the best one is at or below, with this probability. */
  int quantile(double probability) {
    double left = probability * overall.weight;
    int index = 0;
    while (index < hypotheses.length - 1 && left > hypotheses[index].belief.weight) {
      left -= hypotheses[index++].belief.weight;
    }
    return hypotheses[index].best;
  }
}
