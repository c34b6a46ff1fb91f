package io.github.executorguard.autoconfigure;

import io.github.executorguard.autoconfigure.ExecutorGuardSettings.Checks;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionException;
import org.springframework.util.unit.DataSize;

/** Turns the text of a setting into its value. Nothing is rounded, and no unit is assumed. */
final class Values {
  private static final Pattern NONZERO_NUMBER = Pattern.compile("[+-]?(?!0+$)[\\d.]+");

  /** The keys whose default the manual gives as "none". */
  private static final Set<String> OPTIONAL =
      Set.of("profile", "dropped-counter", "timeout", "durable-table", "shutdown.platform-grace");

  private Values() {}

  static boolean mayBeNone(String key) {
    return OPTIONAL.contains(key) || key.startsWith("workload.");
  }

  /** Parses the text, or throws what {@code invalid} makes of the problem and its fix. */
  static <T> T parse(
      String text, Class<T> type, BiFunction<String, String, StartupException> invalid) {
    if (type == Duration.class && NONZERO_NUMBER.matcher(text).matches()) {
      throw invalid.apply("has no unit", "Add one, as in %ss or %sms".formatted(text, text));
    }
    try {
      return type.cast(convert(text, type));
    } catch (ConversionException | IllegalArgumentException | ArithmeticException malformed) {
      throw invalid.apply("is not valid", fix(text, type));
    }
  }

  private static Object convert(String text, Class<?> type) {
    if (type == Integer.class) {
      return Integer.valueOf(text); // Spring would read "#10" as sixteen
    }
    if (type == Double.class) {
      return new BigDecimal(text).doubleValue(); // and "5d" as five
    }
    if (type == Checks.class && text.equals("false")) {
      return Checks.OFF; // YAML reads "off" as a boolean
    }
    String spelt = type == DataSize.class ? text.toUpperCase(Locale.ROOT) : text;
    return Objects.requireNonNull(
        ApplicationConversionService.getSharedInstance().convert(spelt, type));
  }

  private static String fix(String text, Class<?> type) {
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
    if (type == Boolean.class) {
      return "Write true or false";
    }
    return type == Double.class
        ? "Write a number, as in 40 or 0.5"
        : "Write a whole number in digits alone, up to " + Integer.MAX_VALUE;
  }
}
