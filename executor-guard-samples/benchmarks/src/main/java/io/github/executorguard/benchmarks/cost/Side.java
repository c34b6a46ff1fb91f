package io.github.executorguard.benchmarks.cost;

import java.util.List;

/** Whose pool is measured, where a stock pool is the only peer. */
public enum Side {
  OURS("executor-guard"),
  STOCK("stock");

  final String title;

  Side(String title) {
    this.title = title;
  }

  static List<Side> offering(Way way, Setting setting) {
    return way.inStock(setting) ? List.of(OURS, STOCK) : List.of(OURS);
  }

  String of(String row) {
    return row + ", " + title;
  }
}
