package io.github.executorguard.benchmarks.goodput;

import static io.github.executorguard.benchmarks.goodput.Contender.GUARDED;
import static io.github.executorguard.benchmarks.goodput.Contender.TIMEOUT_ALONE;

import io.github.executorguard.benchmarks.report.Plan;
import io.github.executorguard.benchmarks.report.Table;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Runs the shapes and sets the scores against the targets. */
public final class GoodputReport {
  private static final String METHOD =
      """
      Tasks answered within the timeout, as a percentage of the physical limit. A setting reads
      "threads x mean task time and its spread, timeout". Arrivals are open-loop and seeded, latency
      runs from the intended arrival, tasks park and honour interrupts, and all contenders of a
      shape run in the same seconds. Each shape opens with a second at 0.8x load. Scoring starts
      the moment the trouble does (after a stall, the moment it ends) and covers the tasks that
      arrive and are answered from then to the end.

      The limit is the lesser of the offered load and threads / actual mean task time. It is counted
      by playing the same arrivals and task times, plus the measured overshoot of parking, to an
      ideal pool that never idles while a task waits and loses no task by waiting. A task longer
      than the timeout holds an ideal thread for the timeout and never counts. Bursts are small
      enough to be answered in time. A pool can pass 100 by cutting long tasks off sooner. Lag is the
      99th percentile of the worst generator's lateness; a shape is marked as disturbed when that
      passes a twentieth of the timeout, or the overshoot a tenth of the task time.

      """;

  private GoodputReport() {}

  public static String measure(Plan plan) throws Exception {
    Race.run("warm-up", new Shapes(4, 2, Spread.EXPONENTIAL, 20, 0.25).load(3), plan.seed());
    List<Race> basic = run(plan, "basic", Shapes.basic(plan.length()));
    List<Race> races = new ArrayList<>(basic);
    races.addAll(run(plan, "varied", Shapes.varied(plan.length())));
    races.addAll(run(plan, "held-out", Shapes.heldOut(8, plan.seed(), plan.length())));
    if (races.isEmpty()) {
      return "";
    }
    Files.writeString(plan.out().resolve("goodput.svg"), Plot.draw(basic, races));
    return shares(races) + worstShapes(races) + latencies(races);
  }

  private static List<Race> run(Plan plan, String set, List<Shape> shapes) throws Exception {
    List<Race> races = new ArrayList<>();
    for (int i = 0; i < shapes.size(); i++) {
      Shape shape = shapes.get(i);
      String name = "%s %d: %s; %s".formatted(set, i + 1, shape.name(), shape.setting());
      if (plan.begin("goodput/" + name)) {
        races.add(Race.run(name, shape, plan.seed() + i));
      }
    }
    return races;
  }

  private static String shares(List<Race> races) {
    Table table = new Table("Shape");
    for (Race race : races) {
      race.scores().forEach((pool, it) -> table.put(race.name(), pool.title, "%.0f", it.percent()));
      table.put(race.name(), "limit, tasks", "%.0f", race.limit());
      table.put(race.name(), "overshoot, ms", "%.2f", race.overshoot() / 1e6);
      String lag = race.isDisturbed() ? "%.1f, **disturbed**" : "%.1f";
      table.put(race.name(), "lag, ms", lag, race.lagMillis());
    }
    return table.section("Goodput", METHOD + Contender.SETTINGS);
  }

  private static String worstShapes(List<Race> races) {
    Table table = new Table("Pool");
    String column = "% of the limit";
    double ours = Race.worstFor(GUARDED, races).of(GUARDED).percent();
    double bestPeer = 0;
    for (Contender pool : Contender.values()) {
      Race worst = Race.worstFor(pool, races);
      table.put(pool.title, column, "%.1f", worst.of(pool).percent());
      table.put(pool.title, "in shape", worst.name());
      if (pool.isPeer()) {
        bestPeer = Math.max(bestPeer, worst.of(pool).percent());
      }
    }
    double alone = Race.worstFor(TIMEOUT_ALONE, races).of(TIMEOUT_ALONE).percent();
    table.put("adaptive: at least 95", column, Table.verdict(ours >= 95));
    table.put("timeout alone: at least 90", column, Table.verdict(alone >= 90));
    table.putRatio("ratio to the best peer (target 2x)", column, ours / bestPeer, 2);
    return table.section("The worst shape", "Each pool's lowest score in the table above.");
  }

  private static String latencies(List<Race> races) {
    Table table = new Table("Shape");
    List<Race> overloads = races.stream().filter(it -> it.shape().isSustainedOverload()).toList();
    for (Contender pool : Contender.values()) {
      for (Race race : overloads) {
        table.put(race.name(), pool.title, "%.1f", race.of(pool).medianMillis());
      }
    }
    for (Race race : overloads) {
      table.put(race.name(), "the task alone", "%.1f", race.shape().medianTaskMillis());
      table.put(race.name(), "quickest equal peer", "none");
      race.quickestEqualPeer()
          .ifPresent(peer -> {
            double ratio = race.of(peer).medianMillis() / race.of(GUARDED).medianMillis();
            table.put(race.name(), "quickest equal peer", peer.title);
            table.putRatio(race.name(), "its ratio to ours (target 2x)", ratio, 2);
          });
    }
    return table.section(
        "Latency under sustained overload",
        """
        The median milliseconds of the answers in time, over the second half of the overload; a dash
        means that there were none. An equal peer has at least %d%% of executor-guard's goodput.
        The task alone is the median task time; a pool that loses long tasks can show less.
        """
            .formatted(Math.round(100 * Race.EQUAL)));
  }
}
