package io.github.executorguard.benchmarks.goodput;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.math3.special.Erf;

/** How task times vary about their mean. */
public enum Spread {
  /** From half the mean to one and a half times it. */
  EVEN,
  EXPONENTIAL,
  /** Log-normal with a sigma of 1.5: the longest task takes over 20 times the mean. */
  HEAVY_TAILED,
  /** One task in ten takes 20 times as long as the rest. */
  TWO_HUMPED;

  static final int DECK = 200;

  /** Returns the distribution's quantiles, in order, scaled to a mean of exactly 1. */
  double[] deck() {
    double[] deck = IntStream.range(0, DECK).mapToDouble(i -> at((i + 0.5) / DECK)).toArray();
    double mean = Arrays.stream(deck).sum() / DECK;
    return Arrays.stream(deck).map(time -> time / mean).toArray();
  }

  /** Deals task times in nanoseconds from the deck, which is shuffled each time it runs out. */
  public long[] deal(int count, double meanMillis, Random random) {
    List<Double> deck = new ArrayList<>(Arrays.stream(deck()).boxed().toList());
    long[] times = new long[count];
    for (int i = 0; i < count; i++) {
      if (i % DECK == 0) {
        Collections.shuffle(deck, random);
      }
      times[i] = Shape.nanos(deck.get(i % DECK) * meanMillis);
    }
    return times;
  }

  private double at(double rank) {
    return switch (this) {
      case EVEN -> 0.5 + rank;
      case EXPONENTIAL -> -Math.log(1 - rank);
      case HEAVY_TAILED -> Math.exp(1.5 * Math.sqrt(2) * Erf.erfInv(2 * rank - 1));
      case TWO_HUMPED -> rank < 0.9 ? 1 : 20;
    };
  }

  public String title() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
