package io.github.executorguard.benchmarks.sizing;

import io.github.executorguard.benchmarks.report.Plan;
import io.github.executorguard.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Runs the shapes, and the real database if there is one, and sets the scores against targets. */
public final class SizingReport {
  private static final String METHOD =
      """
      Tasks done from a cold start, with work always waiting, as a percentage of the best fixed
      size. All contenders of a shape run in the same seconds, each on a downstream of its own. Past
      its knee, a call takes (callers / knee) ^ thrash times as long. A knee that moves does so
      halfway; the best fixed size is then the better of the two knees, so a pool can pass 100.
      executor-guard starts at core-size 1. Netflix's limiters start at 20 and may fall to 1.
      """;

  private static final int SECONDS = 25;

  /** Tasks only park, so this many shapes can share two cores. */
  private static final int SHAPES_AT_ONCE = 3;

  private SizingReport() {}

  public static String measure(Plan plan) throws Exception {
    long length = plan.scale(SECONDS) * 1_000_000_000L;
    Map<String, Downstream> shapes = new LinkedHashMap<>();
    Downstream.named().forEach(shape -> shapes.put("named: " + shape.title(), shape));
    Downstream.heldOut(6, plan.seed())
        .forEach(shape -> shapes.put("held-out: " + shape.title(), shape));
    ExecutorService races = Executors.newFixedThreadPool(SHAPES_AT_ONCE);
    Map<String, Future<Map<Sizer, Double>>> scores = new LinkedHashMap<>();
    shapes.forEach((name, shape) -> {
      if (plan.begin("sizing/" + name)) {
        scores.put(name, races.submit(() -> race(shape, length, plan.seed())));
      }
    });
    races.shutdown();
    String simulated = shares(scores);
    String url = System.getenv("DURABLE_TEST_URL");
    return simulated + (url != null && plan.begin("sizing/postgresql") ? inserts(url, length) : "");
  }

  private static Map<Sizer, Double> race(Downstream shape, long length, long seed) {
    Map<Sizer, CompletableFuture<Double>> rates = new EnumMap<>(Sizer.class);
    for (Sizer sizer : Sizer.values()) {
      rates.put(
          sizer,
          start(sizer, shape.instances(), shape.maxSize(), shape.open(length, seed), length));
    }
    List<CompletableFuture<Double>> fixed =
        IntStream.of(shape.knee(), shape.laterKnee())
            .distinct()
            .mapToObj(size -> start(Sizer.FIXED, 1, size, shape.open(length, seed), length))
            .toList();
    double best = fixed.stream().mapToDouble(CompletableFuture::join).max().orElseThrow();
    Map<Sizer, Double> percents = new EnumMap<>(Sizer.class);
    rates.forEach((sizer, rate) -> percents.put(sizer, 100 * rate.join() / best));
    return percents;
  }

  private static CompletableFuture<Double> start(
      Sizer sizer, int instances, int maxSize, Callable<?> task, long length) {
    CompletableFuture<Double> total = CompletableFuture.completedFuture(0.0);
    for (int i = 0; i < instances; i++) {
      CompletableFuture<Double> one =
          CompletableFuture.supplyAsync(
              () -> sizer.run(maxSize, task, length), job -> new Thread(job).start());
      total = total.thenCombine(one, Double::sum);
    }
    return total;
  }

  private static String shares(Map<String, Future<Map<Sizer, Double>>> scores) throws Exception {
    if (scores.isEmpty()) {
      return "";
    }
    Table table = new Table("Shape");
    Map<Sizer, Double> worst = new EnumMap<>(Sizer.class);
    for (var shape : scores.entrySet()) {
      for (var score : shape.getValue().get().entrySet()) {
        table.put(shape.getKey(), score.getKey().title, "%.0f", score.getValue());
        worst.merge(score.getKey(), score.getValue(), Math::min);
      }
    }
    worst.forEach((sizer, percent) -> table.put("the worst shape", sizer.title, "%.0f", percent));
    List<Double> oursThenPeers = new ArrayList<>(worst.values());
    double ours = oursThenPeers.remove(0);
    double bestPeer = oursThenPeers.stream().max(Double::compare).orElseThrow();
    table.put("target: at least 90", Sizer.GUARDED.title, Table.verdict(ours >= 90));
    table.putRatio("ratio to the best peer (target 2x)", Sizer.GUARDED.title, ours / bestPeer, 2);
    return table.section("Finding the size", METHOD);
  }

  private static String inserts(String url, long length) throws Exception {
    Table table = new Table("Pool");
    try (Inserts inserts = new Inserts(url)) {
      inserts.reset();
      Sizer.GUARDED.run(Inserts.CONNECTIONS, inserts::insert, length / 6); // warms the JVM up
      double best = 0;
      for (int size = 1; size <= Inserts.CONNECTIONS; size *= 2) {
        inserts.reset();
        double rate = Sizer.FIXED.run(size, inserts::insert, length / 6);
        table.put("fixed at " + size, "a second", "%.0f", rate);
        best = Math.max(best, rate);
      }
      for (Sizer sizer : List.of(Sizer.GUARDED, Sizer.VEGAS, Sizer.GRADIENT2)) {
        inserts.reset();
        double rate = sizer.run(Inserts.CONNECTIONS, inserts::insert, length / 3);
        table.put(sizer.title, "a second", "%.0f", rate);
        table.put(sizer.title, "% of the best fixed size", "%.0f", 100 * rate / best);
      }
    }
    return table.section(
        "Inserts on PostgreSQL",
        "Each transaction inserts a row and updates one of %d totals. The pools take turns."
            .formatted(Inserts.TOTALS));
  }
}
