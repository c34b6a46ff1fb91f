package io.github.executorguard.internal.boot.settings;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.util.unit.DataSize;

/** Rules for values that are stricter than Boot's, and advice on how to write each type. */
public final class ValueRules {
  private static final Pattern NONZERO_NUMBER = Pattern.compile("[+-]?(?!0+$)[\\d.]+");

  private static final Pattern INTEGER = Pattern.compile("[+-]?\\d+");
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");

  /** The keys whose default the manual gives as "none". */
  private static final Set<String> OPTIONAL =
      Set.of(
          "profile",
          "dropped-counter",
          "timeout",
          "max-threads-per-key",
          "durable-table",
          "shutdown.platform-grace");

  private ValueRules() {}

  static boolean mayBeNone(String key) {
    return OPTIONAL.contains(key) || key.startsWith("workload.");
  }

  /** Whether a duration is a bare number other than 0, which Boot would take as milliseconds. */
  public static boolean lacksUnit(String duration) {
    return NONZERO_NUMBER.matcher(duration).matches();
  }

  /** Whether Boot would guess at the text: it reads "#10" as sixteen, and "5d" as five. */
  public static boolean isAmbiguous(String text, Class<?> type) {
    return (type == Duration.class && lacksUnit(text))
        || type == Map.class
        || (type == Integer.class && !INTEGER.matcher(text).matches())
        || (type == Double.class && !DECIMAL.matcher(text).matches());
  }

  static String fix(String text, Class<?> type) {
    if (type.isEnum()) {
      List<String> choices =
          Arrays.stream(type.getEnumConstants()).map(c -> Spelling.dashed(c.toString())).toList();
      return Spelling.suggest(text, choices);
    }
    if (type == Duration.class) {
      return "Write a whole number and a unit with no space, as in 250ms, 30s or 5m";
    }
    if (type == DataSize.class) {
      return "Write a whole number and a unit, as in 256KB or 1MB";
    }
    if (type == Map.class) {
      return "Give each task key a line of its own, as in weights.acme: 2";
    }
    if (type == Boolean.class) {
      return "Write true or false";
    }
    return type == Double.class
        ? "Write a number, as in 40 or 0.5"
        : "Write a whole number in digits alone, up to " + Integer.MAX_VALUE;
  }
}
