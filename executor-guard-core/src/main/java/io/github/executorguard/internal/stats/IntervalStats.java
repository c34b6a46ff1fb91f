package io.github.executorguard.internal.stats;

import io.github.executorguard.Reason;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Consecutive seconds of a {@link RollingStats}, added up. Immutable. */
public final class IntervalStats {
  private final List<SecondStats> history;
  private final Histogram waits = new Histogram();
  private final Histogram runs = new Histogram();
  private final CounterSnapshot counts;

  public IntervalStats(List<SecondStats> history) {
    this.history = history;
    this.counts =
        history.stream()
            .map(SecondStats::counts)
            .reduce(CounterSnapshot.NONE, CounterSnapshot::plus);
    for (SecondStats second : history) {
      waits.add(second.waits());
      runs.add(second.runs());
    }
  }

  /** Returns the current second and up to this many whole ones before it. */
  public IntervalStats last(int seconds) {
    return new IntervalStats(
        history.subList(Math.max(0, history.size() - 1 - seconds), history.size()));
  }

  /** As {@link #last}, but reaches further back if it must to take in this many runs. */
  public IntervalStats last(int seconds, int runsWanted) {
    int taken = 0;
    for (long found = 0; found < runsWanted && taken < history.size(); taken++) {
      found += history.get(history.size() - 1 - taken).runs().count();
    }
    return last(Math.max(seconds, taken - 1));
  }

  public Histogram waits() {
    return waits;
  }

  public Histogram runs() {
    return runs;
  }

  public SecondStats first() {
    return history.getFirst();
  }

  public SecondStats latest() {
    return history.getLast();
  }

  /** Returns the length; at least 1, so that a new pool's first tasks make no huge rate. */
  public double seconds() {
    return Math.max(
        1, (double) history.stream().mapToLong(SecondStats::nanos).sum() / RollingStats.SECOND);
  }

  public double perSecond(long count) {
    return (double) count / seconds();
  }

  /** Returns each second's submissions. */
  public long[] arrivals() {
    return history.stream().mapToLong(second -> second.counts().submitted()).toArray();
  }

  public long submitted() {
    return counts.submitted();
  }

  public long peakArrivals() {
    return Arrays.stream(arrivals()).max().orElseThrow();
  }

  /** Returns the second in which the most tasks ended. */
  public IntervalStats busiestSecond() {
    return new IntervalStats(
        List.of(
            Collections.max(history, Comparator.comparingLong(second -> second.runs().count()))));
  }

  public long foundFull() {
    return counts.saturated();
  }

  public long count(Predicate<OutcomeReason> which) {
    return counts.sum(which);
  }

  public long count(OutcomeReason outcome) {
    return counts.of(outcome);
  }

  public long ran() {
    return runs.count();
  }

  /** Returns how many tasks shared a run on average: 1 unless the pool batches. */
  public double batchSize() {
    long joined = history.stream().mapToLong(SecondStats::joined).sum();
    return joined == 0 ? 1 : (double) ran() / (double) (ran() - joined);
  }

  /** Returns how many threads the runs that ended kept busy on average. */
  public double threadsBusyWithEndedRuns() {
    return perSecond(ran()) / batchSize() * runs.meanNanos() / 1e9;
  }

  /** Returns the tasks that threw, and those that timed out if they spent that time running. */
  public long errors() {
    return count(OutcomeReason.FAILED)
        + (mostTimeWasWaiting() ? 0 : count(OutcomeReason.TIMED_OUT));
  }

  /** Whether the queue left tasks too little time to finish, which makes their runs look short. */
  public boolean runsWereCutShort() {
    return mostTimeWasWaiting() && count(OutcomeReason.TIMED_OUT) * 10 > ran();
  }

  private boolean mostTimeWasWaiting() {
    return waits.meanNanos() > runs.meanNanos();
  }

  /** Whether any task was refused, held up its caller or ran out of time for lack of room. */
  public boolean overflowed() {
    return foundFull() > 0
        || (mostTimeWasWaiting() && count(OutcomeReason.TIMED_OUT) > 0)
        || count(IntervalStats::isForLackOfRoom) > 0;
  }

  private static boolean isForLackOfRoom(OutcomeReason outcome) {
    return outcome.neverStarted()
        && outcome.reason() != Reason.EVENT_LOOP
        && outcome.reason() != Reason.SHUTDOWN;
  }

  public int peak(ToIntFunction<SecondStats> gauge) {
    return history.stream().mapToInt(gauge).max().orElseThrow();
  }

  public int min(ToIntFunction<SecondStats> gauge) {
    return history.stream().mapToInt(gauge).min().orElseThrow();
  }

  public boolean queueNeverEmptied() {
    return min(SecondStats::minQueued) > 0;
  }

  /** Describes the losses; empty if there were none. */
  public String describeLosses() {
    return counts.describeLosses();
  }
}
