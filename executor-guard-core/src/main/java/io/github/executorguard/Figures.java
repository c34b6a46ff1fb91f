package io.github.executorguard;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;

/** Spells measured and computed figures for a sentence, the same in every locale. */
final class Figures {
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private Figures() {}

  /** Spells a number to three digits, or whole if it has more before the point. */
  static String number(double value) {
    return value >= 100
        ? Long.toString(Math.round(value))
        : BigDecimal.valueOf(value).round(THREE_DIGITS).stripTrailingZeros().toPlainString();
  }

  /** Spells "1 thread" or "2 threads". */
  static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Spells nanoseconds as "12.5 ms" or "100 s". */
  static String time(double nanos) {
    return nanos < 1e9 ? number(nanos / 1e6) + " ms" : number(nanos / 1e9) + " s";
  }

  /** Spells a duration as "12.5 ms" or "100 s". */
  static String time(Duration duration) {
    return time((double) duration.getSeconds() * 1e9 + duration.getNano());
  }
}
