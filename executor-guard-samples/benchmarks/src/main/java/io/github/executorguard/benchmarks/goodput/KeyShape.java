package io.github.executorguard.benchmarks.goodput;

import static io.github.executorguard.benchmarks.goodput.Spread.EVEN;
import static io.github.executorguard.benchmarks.goodput.Spread.EXPONENTIAL;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A pool whose keys are of two kinds: a few noisy ones with long tasks, and quiet ones with short
 * tasks.
 *
 * @param keys how many there are of both kinds
 * @param skew the exponent of Zipf's law, by which a quiet task's key is drawn; 0 is even
 */
record KeyShape(
    int threads, int keys, Load noisy, int noisyKeys, Load quiet, double skew, int timeoutMillis) {

  /**
   * The tasks of one kind of key.
   *
   * @param share what they ask for together, as a share of the pool's thread time
   */
  record Load(int taskMillis, Spread spread, double share) {}

  /** Floods, of which the first is the manual's example. */
  static List<KeyShape> floods() {
    return List.of(
        flood(8, 20, 1, new Load(150, EVEN, 3), 5, 0.1, 600),
        flood(8, 2, 1, new Load(150, EVEN, 3), 5, 0.1, 600),
        flood(2, 2, 1, new Load(50, EVEN, 2), 5, 0.1, 500),
        flood(8, 200, 1, new Load(100, EVEN, 1.3), 5, 0.1, 1000),
        flood(16, 200, 1, new Load(50, EXPONENTIAL, 10), 10, 0.3, 500),
        flood(16, 100, 5, new Load(100, EVEN, 4), 10, 0.2, 500),
        flood(8, 1000, 20, new Load(100, EVEN, 5), 5, 0.1, 600),
        flood(48, 10_000, 3, new Load(200, EVEN, 3), 10, 0.3, 1000));
  }

  static List<KeyShape> drawnFloods(int count, Random random) {
    return Stream.generate(
            () -> {
              int keys = between(2, 10_000, random);
              int noisyKeys = between(1, Math.min(keys - 1, 16), random);
              int millis = between(30, 200, random);
              Spread spread = List.of(Spread.values()).get(random.nextInt(Spread.values().length));
              // Each quiet key asks for at most half of its share.
              double quietShare =
                  Math.min(
                      between(5, 30, random) / 100.0, 0.5 * (keys - noisyKeys) / (noisyKeys + 1));
              return flood(
                  between(2, 32, random),
                  keys,
                  noisyKeys,
                  new Load(millis, spread, between(15, 80, random) / 10.0),
                  between(5, 15, random),
                  quietShare,
                  millis * between(4, 10, random));
            })
        .limit(count)
        .toList();
  }

  private static KeyShape flood(
      int threads,
      int keys,
      int noisyKeys,
      Load noisy,
      int quietMillis,
      double quietShare,
      int timeoutMillis) {
    return new KeyShape(
        threads, keys, noisy, noisyKeys, new Load(quietMillis, EVEN, quietShare), 0, timeoutMillis);
  }

  static List<KeyShape> ordered() {
    return List.of(
        ordered(2, 2, 1),
        ordered(2, 200, 1),
        ordered(8, 20, 1),
        ordered(8, 200, 1),
        ordered(8, 10_000, 1),
        ordered(32, 200, 0.5));
  }

  static List<KeyShape> drawnOrdered(int count, Random random) {
    return Stream.generate(() ->
            ordered(
                between(2, 32, random), between(2, 10_000, random), between(5, 12, random) / 10.0))
        .limit(count)
        .toList();
  }

  /** The slow key asks for two threads, and the others together for the rest. Nothing times out. */
  private static KeyShape ordered(int threads, int keys, double skew) {
    Load slow = new Load(200, EVEN, 2.0 / threads);
    return new KeyShape(
        threads, keys, slow, 1, new Load(10, EVEN, (threads - 1.0) / threads), skew, 0);
  }

  /** Draws evenly on a logarithmic scale. */
  private static int between(int least, int most, Random random) {
    return (int) Math.round(least * Math.pow((double) most / least, random.nextDouble()));
  }

  String setting() {
    return timeoutMillis == 0
        ? "%d threads, %d keys, skew %s".formatted(threads, keys, skew)
        : "%d threads, %d keys; %d noisy at %sx, %d ms %s; quiet at %d%%, %d ms; %d ms"
            .formatted(
                threads,
                keys,
                noisyKeys,
                noisy.share(),
                noisy.taskMillis(),
                noisy.spread().title(),
                Math.round(100 * quiet.share()),
                quiet.taskMillis(),
                timeoutMillis);
  }
}
