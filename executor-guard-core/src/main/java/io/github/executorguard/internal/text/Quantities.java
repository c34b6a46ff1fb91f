package io.github.executorguard.internal.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;

/** Formats numbers and times for a sentence, the same in every locale. */
public final class Quantities {
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private Quantities() {}

  /** Rounds to three significant digits, or to a whole number from 100 up. */
  public static String number(double value) {
    return value >= 100
        ? Long.toString(Math.round(value))
        : BigDecimal.valueOf(value).round(THREE_DIGITS).stripTrailingZeros().toPlainString();
  }

  /** Returns, for example, "1 thread" or "2 threads". */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Formats nanoseconds as "12.5 ms" or "100 s". */
  public static String time(double nanos) {
    return nanos < 1e9 ? number(nanos / 1e6) + " ms" : number(nanos / 1e9) + " s";
  }

  /** Formats a duration as "12.5 ms" or "100 s". */
  public static String time(Duration duration) {
    return time((double) duration.getSeconds() * 1e9 + duration.getNano());
  }
}
