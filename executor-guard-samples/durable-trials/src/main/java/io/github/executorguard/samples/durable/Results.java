package io.github.executorguard.samples.durable;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Repeated measurements by row, printed as medians with their range and ratio to the first row. */
final class Results {
  private final Map<String, List<Double>> rows = new LinkedHashMap<>();
  private final String title;

  Results(String title) {
    this.title = title;
  }

  void add(String row, double value) {
    rows.computeIfAbsent(row, first -> new ArrayList<>()).add(value);
  }

  static double percentile(List<Double> values, double fraction) {
    int rank = Math.max(1, (int) Math.ceil(fraction * values.size()));
    return values.stream().sorted().toList().get(rank - 1);
  }

  void print() {
    System.out.printf("%n| %s | Median | Range | To the first |%n|---|---:|---:|---:|%n", title);
    double first = percentile(requireNonNull(rows.values().iterator().next()), 0.5);
    rows.forEach((row, values) ->
        System.out.printf(
            Locale.ROOT,
            "| %s | %,.1f | %,.1f to %,.1f | %.2f |%n",
            row,
            percentile(values, 0.5),
            percentile(values, 0),
            percentile(values, 1),
            percentile(values, 0.5) / first));
  }
}
