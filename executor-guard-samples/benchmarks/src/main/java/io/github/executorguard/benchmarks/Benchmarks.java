package io.github.executorguard.benchmarks;

import io.github.executorguard.benchmarks.cost.CostReport;
import io.github.executorguard.benchmarks.cost.ScaleReport;
import io.github.executorguard.benchmarks.cost.WaysReport;
import io.github.executorguard.benchmarks.goodput.GoodputReport;
import io.github.executorguard.benchmarks.goodput.KeysReport;
import io.github.executorguard.benchmarks.report.Plan;
import io.github.executorguard.benchmarks.sizing.SizingReport;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs the benchmarks, prints their tables as Markdown and saves them, one file for each part. */
public final class Benchmarks {

  private interface Part {
    String measure(Plan plan) throws Exception;
  }

  private Benchmarks() {}

  public static void main(String[] args) throws Exception {
    Map<String, Part> parts = new LinkedHashMap<>();
    parts.put("cost", CostReport::measure);
    parts.put("ways", WaysReport::measure);
    parts.put("scale", ScaleReport::measure);
    parts.put("goodput", GoodputReport::measure);
    parts.put("keys", KeysReport::measure);
    parts.put("sizing", SizingReport::measure);

    Plan plan;
    try {
      plan = Plan.parse(List.copyOf(parts.keySet()), args);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.err.print(
          """
          Arguments: [PART...] [--only=REGEX] [--length=1] [--seed=1] [--out=target/benchmarks]
            PART      any of %s; all by default
            --only    runs the trials whose name, as the progress lines show it, has a match
            --length  scales the time measured: 0.3 for a look, 3 for steadier figures
            --seed    draws the arrivals, the task times and the held-out shapes
          """
              .formatted(parts.keySet()));
      System.exit(2);
      return;
    }
    Files.createDirectories(plan.out());
    for (String name : plan.parts()) {
      long start = System.nanoTime();
      String tables = Objects.requireNonNull(parts.get(name)).measure(plan);
      String report =
          "%s%nRun with `%s` in %d s on %s.%n"
              .formatted(
                  tables,
                  plan.arguments(name),
                  (System.nanoTime() - start) / 1_000_000_000,
                  machine());
      System.out.println(report);
      Files.writeString(plan.out().resolve(name + ".md"), report);
    }
    System.err.println("Saved in " + plan.out().toAbsolutePath());
  }

  private static String machine() {
    GarbageCollectorMXBean collector = ManagementFactory.getGarbageCollectorMXBeans().getFirst();
    return "%d cores, %s %s, Java %s, %s"
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.version(),
            collector.getName());
  }
}
