package io.github.executorguard.internal.text;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formats values for messages, logs and tags. */
public final class Text {
  private static final Pattern LINE_BREAKING =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

  private Text() {}

  /** Formats a value as it would be written in a configuration file. */
  public static String of(Object value) {
    if (value instanceof Enum<?> constant) {
      return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
    if (value instanceof Duration duration) {
      BigDecimal millis =
          BigDecimal.valueOf(duration.getSeconds())
              .movePointRight(3)
              .add(BigDecimal.valueOf(duration.getNano(), 6));
      return duration.getNano() == 0
          ? duration.getSeconds() + "s"
          : millis.stripTrailingZeros().toPlainString() + "ms";
    }
    return oneLine(value.toString());
  }

  /**
   * Replaces control characters and changes of direction, so that text from elsewhere cannot forge
   * a log line.
   */
  public static String oneLine(String text) {
    return LINE_BREAKING.matcher(text).replaceAll("?");
  }
}
