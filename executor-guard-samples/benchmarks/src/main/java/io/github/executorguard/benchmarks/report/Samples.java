package io.github.executorguard.benchmarks.report;

import java.util.ArrayList;
import java.util.List;

/** Repeated measurements of one thing. With none, every figure is NaN. */
public final class Samples {
  private final List<Double> values = new ArrayList<>();

  public void add(double value) {
    values.add(value);
  }

  public double median() {
    return quantile(0.5);
  }

  /** Returns the value at this rank, from 0 to 1, interpolating between neighbours. */
  public double quantile(double rank) {
    if (values.isEmpty()) {
      return Double.NaN;
    }
    values.sort(null);
    double position = rank * (values.size() - 1);
    double below = values.get((int) position);
    return below + (position % 1) * (values.get((int) Math.ceil(position)) - below);
  }

  /** Shows the median and the quartiles in a cell, if there are any. */
  public void showIn(Table table, String row, String column, String pattern) {
    if (!values.isEmpty()) {
      table.put(
          row,
          column,
          "%s (%s-%s)"
              .formatted(
                  Table.format(pattern, median()),
                  Table.format(pattern, quantile(0.25)),
                  Table.format(pattern, quantile(0.75))));
    }
  }
}
