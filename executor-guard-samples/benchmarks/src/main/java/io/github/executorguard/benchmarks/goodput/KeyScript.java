package io.github.executorguard.benchmarks.goodput;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.executorguard.benchmarks.goodput.KeyShape.Load;
import io.github.executorguard.benchmarks.goodput.Shape.Phase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A shape of keys drawn from a seed, in nanoseconds from the start. Quiet keys run alone at first.
 * The scored time begins with one noisy task for each thread, and the load goes on for one timeout
 * after it.
 */
final class KeyScript {
  private static final int CALM_MILLIS = 300;

  record Arrival(long at, String key, boolean noisy, long taskTime) {}

  final KeyShape shape;
  final List<Arrival> arrivals = new ArrayList<>();
  final long scoredFrom = Shape.nanos(CALM_MILLIS);
  final long scoredTo;
  final long timeout;
  final long end;

  KeyScript(KeyShape shape, int scoredMillis, long seed) {
    this.shape = shape;
    timeout = Shape.nanos(shape.timeoutMillis());
    scoredTo = scoredFrom + Shape.nanos(scoredMillis);
    end = scoredTo + timeout;
    Random random = new Random(seed);
    int noisyMillis = scoredMillis + shape.timeoutMillis();

    long[] noisy =
        LongStream.concat(
                LongStream.generate(() -> 0).limit(shape.threads()),
                Arrays.stream(poisson(shape.noisy(), noisyMillis, random)))
            .toArray();
    long[] noisyTimes =
        shape.noisy().spread().deal(noisy.length, shape.noisy().taskMillis(), random);
    for (int i = 0; i < noisy.length; i++) {
      arrivals.add(
          new Arrival(
              scoredFrom + noisy[i], key(random.nextInt(shape.noisyKeys())), true, noisyTimes[i]));
    }

    long[] quiet = poisson(shape.quiet(), CALM_MILLIS + noisyMillis, random);
    long[] quietTimes =
        shape.quiet().spread().deal(quiet.length, shape.quiet().taskMillis(), random);
    double[] cumulative =
        IntStream.rangeClosed(1, shape.keys() - shape.noisyKeys())
            .mapToDouble(rank -> Math.pow(rank, -shape.skew()))
            .toArray();
    Arrays.parallelPrefix(cumulative, Double::sum);
    for (int i = 0; i < quiet.length; i++) {
      int found =
          Arrays.binarySearch(cumulative, random.nextDouble(cumulative[cumulative.length - 1]));
      int rank = found < 0 ? -found - 1 : found;
      arrivals.add(new Arrival(quiet[i], key(shape.noisyKeys() + rank), false, quietTimes[i]));
    }
    arrivals.sort(Comparator.comparingLong(Arrival::at));
  }

  private long[] poisson(Load load, int millis, Random random) {
    List<Phase> steady = List.of(new Phase(millis, load.share(), 1, 0));
    return new Script(
            new Shape("", shape.threads(), load.taskMillis(), load.spread(), millis, steady),
            random.nextLong())
        .arrivals;
  }

  /** Like real ids, these hash to no pattern. */
  static String key(int index) {
    return UUID.nameUUIDFromBytes(Integer.toString(index).getBytes(UTF_8)).toString();
  }
}
