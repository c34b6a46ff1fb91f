package io.github.executorguard;

import io.github.executorguard.Window.Slice;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Consecutive seconds of a {@link Window}, added up. Immutable. */
final class Span {
  private final List<Slice> slices;
  final Histogram waits = new Histogram();
  final Histogram runs = new Histogram();

  Span(List<Slice> slices) {
    this.slices = slices;
    for (Slice slice : slices) {
      waits.add(slice.waits());
      runs.add(slice.runs());
    }
  }

  /** Returns the current second and up to this many whole ones before it. */
  Span last(int seconds) {
    return new Span(slices.subList(Math.max(0, slices.size() - 1 - seconds), slices.size()));
  }

  /** As {@link #last}, but reaches further back if it must to take in this many runs. */
  Span last(int seconds, int runsWanted) {
    int taken = 0;
    for (long found = 0; found < runsWanted && taken < slices.size(); taken++) {
      found += slices.get(slices.size() - 1 - taken).runs().count();
    }
    return last(Math.max(seconds, taken - 1));
  }

  Slice first() {
    return slices.get(0);
  }

  Slice latest() {
    return slices.get(slices.size() - 1);
  }

  /** Returns the length; at least 1, so that a new pool's first tasks make no huge rate. */
  double seconds() {
    return Math.max(1, (double) slices.stream().mapToLong(Slice::nanos).sum() / Window.SLICE);
  }

  double perSecond(long count) {
    return (double) count / seconds();
  }

  /** Returns each second's submissions. */
  long[] arrivals() {
    return slices.stream().mapToLong(slice -> slice.counts().submitted()).toArray();
  }

  long submitted() {
    return Arrays.stream(arrivals()).sum();
  }

  long peakArrivals() {
    return Arrays.stream(arrivals()).max().orElseThrow();
  }

  /** Returns the second in which the most tasks ended. */
  Span busiestSecond() {
    return new Span(
        List.of(Collections.max(slices, Comparator.comparingLong(slice -> slice.runs().count()))));
  }

  long foundFull() {
    return slices.stream().mapToLong(slice -> slice.counts().saturated()).sum();
  }

  long count(Predicate<Fate> which) {
    return slices.stream().mapToLong(slice -> slice.counts().sum(which)).sum();
  }

  long count(Fate fate) {
    return slices.stream().mapToLong(slice -> slice.counts().of(fate)).sum();
  }

  long ran() {
    return runs.count();
  }

  /** Returns how many tasks shared a run on average: 1 unless the pool batches. */
  double batchSize() {
    long joined = slices.stream().mapToLong(Slice::joined).sum();
    return joined == 0 ? 1 : (double) ran() / (double) (ran() - joined);
  }

  /** Returns how many threads the runs that ended kept busy on average. */
  double threadsAccountedFor() {
    return perSecond(ran()) / batchSize() * runs.meanNanos() / 1e9;
  }

  /** Returns the tasks that threw, and those that timed out if the time went on running. */
  long errors() {
    return count(Fate.FAILED) + (timeWentOnWaiting() ? 0 : count(Fate.TIMED_OUT));
  }

  /** Whether the queue left tasks too little time to finish, which makes their runs look short. */
  boolean runsWereCutShort() {
    return timeWentOnWaiting() && count(Fate.TIMED_OUT) * 10 > ran();
  }

  private boolean timeWentOnWaiting() {
    return waits.meanNanos() > runs.meanNanos();
  }

  /** Whether any task was refused, held up its caller or ran out of time for want of room. */
  boolean overflowed() {
    return foundFull() > 0
        || (timeWentOnWaiting() && count(Fate.TIMED_OUT) > 0)
        || count(Span::isCrowdedOut) > 0;
  }

  private static boolean isCrowdedOut(Fate fate) {
    return fate.neverStarted()
        && fate.reason != Reason.EVENT_LOOP
        && fate.reason != Reason.SHUTDOWN;
  }

  int peak(ToIntFunction<Slice> gauge) {
    return slices.stream().mapToInt(gauge).max().orElseThrow();
  }

  int least(ToIntFunction<Slice> gauge) {
    return slices.stream().mapToInt(gauge).min().orElseThrow();
  }

  boolean queueStood() {
    return least(Slice::leastQueued) > 0;
  }

  /** Spells out the losses; empty if there were none. */
  String describeLosses() {
    long[] sums = new long[Counts.SIZE];
    for (int i = 0; i < Counts.FATES.length; i++) {
      sums[i] = count(Counts.FATES[i]);
    }
    return new Counts(sums).describeLosses();
  }
}
