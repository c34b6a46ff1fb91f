package io.github.executorguard.benchmarks.goodput;

import io.github.executorguard.benchmarks.goodput.Shape.Phase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.LongStream;

/**
 * A shape drawn from a seed: when tasks arrive and how long they take, in nanoseconds from the
 * start. Within a phase, the nth task that a pool starts takes the nth time, whichever task that
 * is, so no pool is luckier than another in the tasks that it happens to choose.
 */
final class Script {
  final Shape shape;
  final long[] arrivals;
  final long scoredFrom;
  final long end;

  private final long[] phaseEnds;
  private final List<long[]> taskTimes = new ArrayList<>();

  Script(Shape shape, long seed) {
    this.shape = shape;
    Random random = new Random(seed);
    LongStream.Builder drawn = LongStream.builder();
    phaseEnds = new long[shape.phases().size()];
    long from = 0;
    for (int i = 0; i < phaseEnds.length; i++) {
      Phase phase = shape.phases().get(i);
      phaseEnds[i] = from + Shape.nanos(phase.millis());
      drawArrivals(shape, phase, from, random, drawn);
      from = phaseEnds[i];
    }
    end = from;
    scoredFrom = end - Shape.nanos(shape.scored().millis());
    arrivals = drawn.build().sorted().toArray();
    for (Phase phase : shape.phases()) {
      double mean = shape.taskMillis() * phase.slowdown();
      taskTimes.add(shape.spread().deal(arrivals.length, mean, random));
    }
  }

  private static void drawArrivals(
      Shape shape, Phase phase, long from, Random random, LongStream.Builder drawn) {
    long to = from + Shape.nanos(phase.millis());
    double gap = Shape.nanos(shape.taskMillis()) / (shape.threads() * phase.load());
    for (double at = gap * random.nextExponential();
        from + at < to;
        at += gap * random.nextExponential()) {
      drawn.add(from + (long) at);
    }
    // The first burst waits half a timeout for the backlog of the phase before to clear.
    long timeout = shape.timeout();
    for (long at = from + timeout / 2; at + timeout <= to; at += 2 * timeout) {
      for (int i = 0; i < phase.burst(); i++) {
        drawn.add(at);
      }
    }
  }

  int phaseAt(long time) {
    int phase = 0;
    while (phase < phaseEnds.length - 1 && time >= phaseEnds[phase]) {
      phase++;
    }
    return phase;
  }

  long taskTime(int phase, int nth) {
    return taskTimes.get(phase)[nth];
  }

  /** Returns how many answers the scored phase allows, if each task overruns by this much. */
  int limit(long overshoot) {
    return limit(
        Arrays.stream(arrivals).filter(arrival -> arrival >= scoredFrom).toArray(),
        Arrays.stream(taskTimes.get(phaseEnds.length - 1)).map(time -> time + overshoot).toArray(),
        shape.threads(),
        shape.timeout(),
        end);
  }

  /**
   * Counts what an ideal pool finishes by the end. It idles only when nothing waits, and a task
   * loses nothing by waiting. Like any pool it cannot tell a task's length in advance, so one that
   * is longer than the timeout holds a thread for the timeout, and does not count.
   */
  static int limit(long[] arrivals, long[] taskTimes, int threads, long timeout, long end) {
    PriorityQueue<Long> freeAt = new PriorityQueue<>(Collections.nCopies(threads, 0L));
    int answered = 0;
    for (int i = 0; i < arrivals.length; i++) {
      long finish = Math.max(freeAt.remove(), arrivals[i]) + Math.min(taskTimes[i], timeout);
      freeAt.add(finish);
      if (taskTimes[i] <= timeout && finish <= end) {
        answered++;
      }
    }
    return answered;
  }
}
