package io.github.executorguard.benchmarks.sizing;

import io.github.executorguard.benchmarks.goodput.Spread;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A simulated service. Up to its knee, a call takes its own time. With more callers than that, a
 * call takes (callers / knee) to the power of {@code thrash} times as long: at 1 the throughput
 * stays level, and at 2 it falls as fast as it rose.
 *
 * @param laterKnee the knee in the second half of the run
 * @param instances how many pools call it
 */
record Downstream(
    int knee,
    int laterKnee,
    double thrash,
    int taskMillis,
    Spread spread,
    int maxSize,
    int instances) {

  /** The most calls a second for which all contenders can share two cores undisturbed. */
  private static final int MOST_CALLS = 2000;

  static List<Downstream> named() {
    return List.of(
        new Downstream(7, 7, 2, 20, Spread.EVEN, 64, 1),
        new Downstream(20, 5, 2, 20, Spread.EVEN, 64, 1),
        new Downstream(54, 54, 1, 50, Spread.EVEN, 64, 1),
        new Downstream(5, 20, 2, 20, Spread.EVEN, 64, 1),
        new Downstream(2, 2, 2, 5, Spread.EVEN, 64, 1),
        new Downstream(2, 2, 3, 1, Spread.EXPONENTIAL, 64, 1),
        new Downstream(500, 500, 2, 200, Spread.EVEN, 2000, 1),
        new Downstream(20, 20, 2, 1000, Spread.EVEN, 200, 1),
        new Downstream(16, 16, 1.5, 20, Spread.EXPONENTIAL, 200, 1),
        new Downstream(16, 16, 2, 20, Spread.HEAVY_TAILED, 200, 1),
        new Downstream(30, 30, 1, 20, Spread.EVEN, 64, 3),
        new Downstream(30, 30, 2, 20, Spread.EVEN, 64, 3));
  }

  /** Draws shapes that nobody can have tuned on. In every third, the knee moves. */
  static List<Downstream> heldOut(int count, long seed) {
    Random random = new Random(seed);
    List<Downstream> shapes = new ArrayList<>();
    while (shapes.size() < count) {
      int knee = (int) Math.pow(200, random.nextDouble(0.14, 1));
      int later =
          shapes.size() % 3 < 2 ? knee : 1 + (int) (knee * Math.pow(3, random.nextDouble(-1, 1)));
      int millis = (int) Math.pow(100, random.nextDouble(0.3, 1));
      int higher = Math.max(knee, later);
      if (1000 * higher / millis <= MOST_CALLS) {
        double thrash = random.nextInt(2, 7) / 2.0;
        Spread spread = List.of(Spread.values()).get(random.nextInt(Spread.values().length));
        shapes.add(
            new Downstream(knee, later, thrash, millis, spread, higher * random.nextInt(3, 9), 1));
      }
    }
    return shapes;
  }

  /** Returns a call to a new service of this shape, for a run of this many nanoseconds from now. */
  Callable<?> open(long length, long seed) {
    long[] times = spread.deal(10_000, taskMillis, new Random(seed));
    long halfway = System.nanoTime() + length / 2;
    AtomicInteger calls = new AtomicInteger();
    AtomicInteger callers = new AtomicInteger();
    return () -> {
      long start = System.nanoTime();
      double load = (double) callers.incrementAndGet() / (start - halfway < 0 ? knee : laterKnee);
      long own = times[calls.getAndIncrement() % times.length];
      try {
        parkUntil(start + Math.round((double) own * Math.pow(Math.max(1, load), thrash)));
        return true;
      } finally {
        callers.decrementAndGet();
      }
    };
  }

  private static void parkUntil(long time) throws InterruptedException {
    for (long left = time - System.nanoTime(); left > 0; left = time - System.nanoTime()) {
      LockSupport.parkNanos(left);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  String title() {
    return "knee %s, thrash %s, %d ms %s, max-size %d%s"
        .formatted(
            knee == laterKnee ? knee : knee + " then " + laterKnee,
            thrash,
            taskMillis,
            spread.title(),
            maxSize,
            instances == 1 ? "" : ", " + instances + " instances");
  }
}
