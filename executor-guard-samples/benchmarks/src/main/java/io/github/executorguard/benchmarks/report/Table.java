package io.github.executorguard.benchmarks.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * A Markdown table, filled cell by cell. Rows and columns stand in the order of their first use.
 */
public final class Table {
  private final String corner;
  private final Set<String> columns = new LinkedHashSet<>();
  private final Map<String, Map<String, String>> rows = new LinkedHashMap<>();

  public Table(String corner) {
    this.corner = corner;
  }

  /** Sets a cell. */
  public void put(String row, String column, String text) {
    columns.add(column);
    rows.computeIfAbsent(row, key -> new LinkedHashMap<>()).put(column, text);
  }

  /** Sets a cell to a number, unless that is NaN, which stands for "not measured". */
  public void put(String row, String column, String pattern, double value) {
    if (!Double.isNaN(value)) {
      put(row, column, format(pattern, value));
    }
  }

  /** Sets a cell to a ratio, rounded down, and whether it reaches its target, unless it is NaN. */
  public void putRatio(String row, String column, double ratio, double target) {
    put(row, column, "%.2fx, " + verdict(ratio >= target), Math.floor(ratio * 100 + 1e-9) / 100);
  }

  /** Returns the word for a target that was met or missed. */
  public static String verdict(boolean met) {
    return met ? "met" : "**missed**";
  }

  /** Formats a number the same way in every locale. */
  public static String format(String pattern, double value) {
    return String.format(Locale.ROOT, pattern, value);
  }

  /** Returns the table under a heading and its explanation, or nothing if it is empty. */
  public String section(String heading, String explanation) {
    if (rows.isEmpty()) {
      return "";
    }
    StringBuilder text = new StringBuilder("## " + heading + "\n\n" + explanation.strip() + "\n\n");
    text.append(line(corner, column -> column)).append(line("---", column -> "---:"));
    rows.forEach((row, cells) -> text.append(line(row, column -> cells.getOrDefault(column, "-"))));
    return text.append('\n').toString();
  }

  private String line(String first, Function<String, String> cell) {
    List<String> cells = new ArrayList<>(List.of(first));
    columns.forEach(column -> cells.add(cell.apply(column)));
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
