package io.github.executorguard.internal.limit;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.IntToDoubleFunction;

/**
 * Pools with adaptive limits before one downstream, in simulated time. A test changes the fields.
 */
final class SimulatedPools {
  private static final double CACHED = 0.002;

  enum TaskTime {
    FIXED,
    EVEN,
    EXPONENTIAL,
    HEAVY_TAILED,
    TWO_HUMPED,
    /** Seven tasks in ten are served from a cache, which never slows down. */
    MOSTLY_CACHED;

    double draw(Random random) {
      return switch (this) {
        case FIXED -> 1;
        case EVEN -> 0.5 + random.nextDouble();
        case EXPONENTIAL -> random.nextExponential();
        case HEAVY_TAILED -> Math.exp(1.5 * random.nextGaussian() - 1.125);
        case TWO_HUMPED -> (random.nextInt(10) == 0 ? 20 : 1) / 2.9;
        case MOSTLY_CACHED -> random.nextInt(10) < 7 ? CACHED : (0.5 + random.nextDouble()) / 0.3;
      };
    }
  }

  private static final class Pool {
    final AdaptiveLimit limit = new AdaptiveLimit(0, 0);
    int running;
    int waiting;
  }

  private record Run(Pool pool, long start, long end, boolean served, boolean succeeds) {}

  double taskMillis = 20;
  TaskTime taskTime = TaskTime.EVEN;
  double timeoutMillis = Double.MAX_VALUE;

  /** By what factor a task is slower if it starts as one of this many. */
  IntToDoubleFunction slowdown = callers -> 1;

  /** Calls beyond this many at once fail. */
  int refusesAbove = Integer.MAX_VALUE;

  /** A refusal takes this share of the time. */
  double refusalTime = 0.1;

  double failureShare;

  /** Each pool has this many callers, who submit again when their task ends. */
  int callers = 1_000_000;

  /** Tasks a second that arrive besides, at the first pool. */
  double arrivalRate;

  private final Random random;
  private final List<Pool> pools = new ArrayList<>();
  private final PriorityQueue<Run> runs = new PriorityQueue<>(Comparator.comparingLong(Run::end));
  private long now;
  private int served;
  private int failures;
  private double meanLimit;

  SimulatedPools(int instances, int core, int max, long seed) {
    random = new Random(seed);
    for (int i = 0; i < instances; i++) {
      pools.add(new Pool());
      pools.get(i).limit.setRange(core, max);
    }
  }

  /** Past the knee, a task takes (callers / knee) ^ power times as long. */
  static IntToDoubleFunction knee(int knee, double power) {
    return callers -> Math.pow(Math.max(1, (double) callers / knee), power);
  }

  /** Lets time pass, and returns the successes in units of what one uncontended thread does. */
  double run(double seconds) {
    long end = now + (long) (seconds * 1e9);
    long successes = 0;
    meanLimit = 0;
    while (now < end) {
      long arrival =
          arrivalRate == 0
              ? Long.MAX_VALUE
              : now + (long) (1e9 * random.nextExponential() / arrivalRate);
      long next = Math.min(end, arrival);
      for (Pool pool : pools) {
        startTasks(pool);
        next = waiting(pool) > 0 ? Math.min(next, pool.limit.nextUpdate()) : next;
      }
      next = runs.isEmpty() ? next : Math.min(next, runs.peek().end);
      meanLimit += first().limit() * (double) (next - now) / (seconds * 1e9);
      now = Math.max(now, next);
      if (next == arrival) {
        pools.get(0).waiting++;
      } else if (!runs.isEmpty() && runs.peek().end <= now) {
        successes += finish(runs.remove());
      }
    }
    return (double) successes * taskMillis / 1e3 / seconds;
  }

  private int waiting(Pool pool) {
    return pool.waiting + Math.max(0, callers - pool.running);
  }

  private void startTasks(Pool pool) {
    pool.limit.update(now, pool.running, waiting(pool));
    while (waiting(pool) > 0 && pool.running < pool.limit.limit()) {
      pool.waiting = Math.max(0, pool.waiting - 1);
      pool.running++;
      now++; // as on a real clock, a start comes after what allowed it
      boolean isServed = served < refusesAbove;
      served += isServed ? 1 : 0;
      double factor = isServed ? slowdown.applyAsDouble(served) : refusalTime;
      double own = taskTime.draw(random);
      double millis = taskMillis * own * (own == CACHED ? 1 : factor);
      boolean succeeds = isServed && millis <= timeoutMillis && random.nextDouble() >= failureShare;
      long end = now + (long) (1e6 * Math.min(millis, timeoutMillis));
      runs.add(new Run(pool, now, end, isServed, succeeds));
      pool.limit.onRunStart(now, pool.running);
      pool.limit.update(now, pool.running, waiting(pool));
    }
  }

  private int finish(Run run) {
    int successes = run.succeeds ? 1 : 0;
    failures += 1 - successes;
    served -= run.served ? 1 : 0;
    run.pool.running--;
    run.pool.limit.onRunEnd(run.start, now, successes);
    return successes;
  }

  /** Queues this many tasks and no more, and returns how many have not ended after that time. */
  int drain(int tasks, double seconds) {
    callers = 0;
    arrivalRate = 0;
    pools.get(0).waiting += tasks;
    first().finishBy(now + (long) (seconds * 1e9));
    run(seconds);
    return pools.get(0).waiting + running();
  }

  int failures() {
    return failures;
  }

  int running() {
    return runs.size();
  }

  AdaptiveLimit first() {
    return pools.get(0).limit;
  }

  /** Returns the first pool's mean limit during the latest run. */
  double meanLimit() {
    return meanLimit;
  }
}
