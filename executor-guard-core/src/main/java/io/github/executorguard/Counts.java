package io.github.executorguard;

import java.util.Arrays;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A frozen copy of a {@link Ledger}, or the difference between two. */
@SuppressWarnings("EnumOrdinal") // the ordinals index an array and are never stored
final class Counts {
  static final Fate[] FATES = Fate.values();
  static final int SUBMITTED = FATES.length;
  static final int SATURATED = SUBMITTED + 1;
  static final int SIZE = SATURATED + 1;
  static final Counts NONE = new Counts(new long[SIZE]);

  private final long[] values;

  Counts(long[] values) {
    this.values = values;
  }

  long submitted() {
    return values[SUBMITTED];
  }

  long saturated() {
    return values[SATURATED];
  }

  long of(Fate fate) {
    return values[fate.ordinal()];
  }

  long sum(Predicate<Fate> which) {
    return Arrays.stream(FATES).filter(which).mapToLong(this::of).sum();
  }

  Counts minus(Counts earlier) {
    long[] difference = new long[SIZE];
    Arrays.setAll(difference, i -> values[i] - earlier.values[i]);
    return new Counts(difference);
  }

  /** Spells out the losses, as in "3 dropped (full), 1 abandoned (timeout)". */
  String describeLosses() {
    return Arrays.stream(FATES)
        .filter(fate -> fate.isLoss() && of(fate) > 0)
        .map(fate -> of(fate) + " " + fate)
        .collect(Collectors.joining(", "));
  }
}
