package io.github.executorguard.internal.stats;

import java.util.Arrays;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** An immutable copy of a {@link PoolCounters}, or the difference between two. */
@SuppressWarnings("EnumOrdinal") // the ordinals index an array and are never stored
public final class CounterSnapshot {
  static final int SUBMITTED = OutcomeReason.ALL.size();
  static final int SATURATED = SUBMITTED + 1;
  static final int SIZE = SATURATED + 1;
  public static final CounterSnapshot NONE = new CounterSnapshot(new long[SIZE]);

  private final long[] values;

  CounterSnapshot(long[] values) {
    this.values = values;
  }

  public long submitted() {
    return values[SUBMITTED];
  }

  public long saturated() {
    return values[SATURATED];
  }

  public long unfinished() {
    return submitted() - sum(outcome -> true);
  }

  public long of(OutcomeReason outcome) {
    return values[outcome.ordinal()];
  }

  public long sum(Predicate<OutcomeReason> which) {
    return OutcomeReason.ALL.stream().filter(which).mapToLong(this::of).sum();
  }

  CounterSnapshot plus(CounterSnapshot other) {
    long[] sum = new long[SIZE];
    Arrays.setAll(sum, i -> values[i] + other.values[i]);
    return new CounterSnapshot(sum);
  }

  public CounterSnapshot minus(CounterSnapshot earlier) {
    long[] difference = new long[SIZE];
    Arrays.setAll(difference, i -> values[i] - earlier.values[i]);
    return new CounterSnapshot(difference);
  }

  /** Describes the losses, as in "3 dropped (full), 1 abandoned (timeout)". */
  public String describeLosses() {
    return OutcomeReason.ALL.stream()
        .filter(outcome -> outcome.isLoss() && of(outcome) > 0)
        .map(outcome -> of(outcome) + " " + outcome)
        .collect(Collectors.joining(", "));
  }
}
