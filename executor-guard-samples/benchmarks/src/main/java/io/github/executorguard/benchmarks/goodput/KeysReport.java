package io.github.executorguard.benchmarks.goodput;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.benchmarks.report.Plan;
import io.github.executorguard.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Runs the shapes of keys and sets the scores against the targets. */
public final class KeysReport {
  private static final String FLOODS =
      """
      Noisy keys flood a pool that quiet keys share. A setting gives the noisy keys' load as a
      multiple of the pool, the quiet keys' as a part of it, their task times, and the timeout.
      Scoring starts with the flood. Quiet is the percentage of quiet tasks answered in time. Pool
      is the percentage of all thread time that went to answers in time; time spent, up to the
      timeout, on a task longer than the timeout is left out, since no pool can foresee one. Lag is
      the 99th percentile of the worst generator's lateness.
      """;

  private static final String ORDER =
      """
      Tasks answered a second, with no timeout and no refusals. One slow key has 200 ms tasks and
      asks for two threads. The other keys follow Zipf's law, have 10 ms tasks, and together ask for
      all threads but one. Waits are in milliseconds, of those other keys' tasks; a task that never
      started counts as waiting until the end.
      """;

  private record Result(String name, KeyShape shape, Map<KeyContender, KeyScore> scores) {
    KeyScore of(KeyContender contender) {
      return requireNonNull(scores.get(contender));
    }
  }

  private KeysReport() {}

  public static String measure(Plan plan) throws Exception {
    Random random = new Random(plan.seed());
    List<KeyShape> warmUp = KeyShape.floods();
    KeyLane.race(new KeyScript(warmUp.getLast(), 2000, plan.seed()), KeyContender.IN_FLOODS);
    List<Result> floods =
        run(
            plan,
            "flood",
            KeyShape.floods(),
            KeyShape.drawnFloods(8, random),
            KeyContender.IN_FLOODS,
            6000);
    List<Result> ordered =
        run(
            plan,
            "ordered",
            KeyShape.ordered(),
            KeyShape.drawnOrdered(3, random),
            KeyContender.IN_ORDER,
            3000);
    return targets(floods) + peers(floods) + order(ordered);
  }

  private static List<Result> run(
      Plan plan,
      String set,
      List<KeyShape> fixed,
      List<KeyShape> drawn,
      Set<KeyContender> contenders,
      int millis)
      throws Exception {
    List<KeyShape> shapes = new ArrayList<>(fixed);
    shapes.addAll(drawn);
    List<Result> results = new ArrayList<>();
    for (int i = 0; i < shapes.size(); i++) {
      KeyShape shape = shapes.get(i);
      String name =
          "%s %d%s: %s"
              .formatted(set, i + 1, i < fixed.size() ? "" : ", held-out", shape.setting());
      if (plan.begin("keys/" + name)) {
        KeyScript script = new KeyScript(shape, plan.scale(millis), plan.seed() + i);
        results.add(new Result(name, shape, KeyLane.race(script, contenders)));
      }
    }
    return results;
  }

  private static String targets(List<Result> floods) {
    Table table = new Table("Shape");
    for (Result flood : floods) {
      KeyScore ours = flood.of(KeyContender.FAIR);
      double wait = ours.waitMillis().median() / flood.shape().noisy().taskMillis();
      String row = flood.name();
      table.put(
          row,
          "quiet (target 99)",
          "%.1f, " + Table.verdict(ours.quietPercent() >= 99),
          ours.quietPercent());
      table.put(row, "median wait, ms", "%.1f", ours.waitMillis().median());
      table.put(
          row, "in noisy runs (target under 0.5)", "%.2f, " + Table.verdict(wait < 0.5), wait);
      table.put(
          row,
          "pool (target 95)",
          "%.1f, " + Table.verdict(ours.poolPercent() >= 95),
          ours.poolPercent());
      table.put(
          row,
          "lag, ms",
          "%.1f",
          flood.scores().values().stream().mapToDouble(KeyScore::lagMillis).max().orElseThrow());
    }
    return table.section("A fair pool in a flood", FLOODS);
  }

  private static String peers(List<Result> floods) {
    if (floods.isEmpty()) {
      return "";
    }
    Table table = new Table("Shape");
    for (KeyContender pool : KeyContender.IN_FLOODS) {
      for (Result flood : floods) {
        KeyScore score = flood.of(pool);
        table.put(
            flood.name(),
            pool.title,
            "%d / %d / %d"
                .formatted(
                    Math.round(score.quietPercent()),
                    Math.round(score.poolPercent()),
                    Math.round(score.waitMillis().median())));
      }
      table.put(
          "the lesser percentage in its worst shape", pool.title, "%.1f", worst(pool, floods));
    }
    double bestPeer =
        KeyContender.PEERS_IN_FLOODS.stream()
            .mapToDouble(peer -> worst(peer, floods))
            .max()
            .orElseThrow();
    table.putRatio(
        "ratio to the best peer (target 2x)",
        KeyContender.FAIR.title,
        worst(KeyContender.FAIR, floods) / bestPeer,
        2);
    return table.section(
        "Peers in a flood",
        "Quiet / pool / the quiet tasks' median wait in ms.\n" + KeyContender.SETTINGS);
  }

  private static double worst(KeyContender pool, List<Result> floods) {
    return floods.stream().mapToDouble(flood -> flood.of(pool).lesserPercent()).min().orElseThrow();
  }

  private static String order(List<Result> results) {
    Table table = new Table("Shape");
    for (Result result : results) {
      for (KeyContender pool : KeyContender.IN_ORDER) {
        KeyScore score = result.of(pool);
        table.put(result.name(), pool.title, "%.0f", score.perSecond());
        table.put(result.name(), pool.title + ", median wait", "%.0f", score.waitMillis().median());
      }
      double ratio =
          result.of(KeyContender.ORDERED).perSecond()
              / result.of(KeyContender.DYNAMIC_TP).perSecond();
      table.putRatio(result.name(), "ratio (target 2x)", ratio, 2);
    }
    return table.section("Ordered work", ORDER);
  }
}
