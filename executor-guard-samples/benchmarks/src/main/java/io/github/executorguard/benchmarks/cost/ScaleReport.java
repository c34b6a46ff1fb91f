package io.github.executorguard.benchmarks.cost;

import io.github.executorguard.benchmarks.cost.Trials.Trial;
import io.github.executorguard.benchmarks.report.Plan;
import io.github.executorguard.benchmarks.report.Samples;
import io.github.executorguard.benchmarks.report.Table;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.util.ListStatistics;

/** Shows what long queues, idle pools and many pools cost. */
public final class ScaleReport {
  private ScaleReport() {}

  public static String measure(Plan plan) throws Exception {
    Trials trials = new Trials(plan, 4);
    return idle(plan) + removal(plan, trials) + bytes(plan) + startup(plan);
  }

  private static String idle(Plan plan) throws Exception {
    Table table = new Table("Pool");
    for (Setting setting : List.of(Setting.BASE, Setting.TIMEOUT, Setting.MANY_THREADS)) {
      for (Side side : Side.offering(Way.EXECUTE, setting)) {
        if (plan.begin(Trials.name("idle", setting, side))) {
          double micros = Footprint.idleMicros(side, setting, plan.scale(1000));
          table.put(side.title, setting.title, "%.0f", micros);
        }
      }
    }
    return table.section(
        "An idle pool",
        "Microseconds of CPU a second, over every other Java thread, from 0.3 s after the last task.");
  }

  private static String removal(Plan plan, Trials trials) throws Exception {
    Table table = new Table("Tasks queued");
    for (int length : List.of(100, 10_000, 1_000_000)) {
      String column = Table.format("%,.0f", length);
      for (Side side : Side.values()) {
        Map<String, ?> params = Map.of("side", side, "length", length);
        Trial trial = new Trial(CancelBenchmark.class, "cancel", Mode.AverageTime, 1, params);
        trials.fork(Trials.name("cancel", length, side), trial);
        trials.of(trial).showIn(table, side.of("cancel"), column, "%.2f");
      }
      if (plan.begin(Trials.name("expire", length))) {
        Expiry.microsEach(200_000); // warms up
        Samples samples = new Samples();
        for (int i = 0; i < plan.scale(length < 1_000_000 ? 50 : 3); i++) {
          samples.add(Expiry.microsEach(length));
        }
        samples.showIn(table, Side.OURS.of("expire"), column, "%.2f");
      }
    }
    return table.section(
        "Cancelling and expiring",
        """
        Microseconds for each task. Cancel: a random task of a full queue is cancelled and another
        is submitted in its place, for which a stock pool must be told to remove the first. Expire:
        the whole queue passes its deadline at once, and every future fails; the fixed cost of
        handing that work to a thread weighs on the shortest queue.
        """);
  }

  private static String bytes(Plan plan) throws Exception {
    Table table = new Table("Way in");
    for (Way way : List.of(Way.EXECUTE, Way.SUBMIT, Way.SUBMIT_COMPLETABLE, Way.ASYNC_VOID)) {
      for (Setting setting : List.of(Setting.BASE, Setting.TIMEOUT, Setting.CONTEXT)) {
        for (Side side : Side.offering(way, setting)) {
          if (plan.begin(Trials.name("bytes", way, setting, side))) {
            double bytes = Footprint.bytesEach(way, side, setting);
            table.put(side.of(way.title), setting.title, "%.0f", bytes);
          }
        }
      }
    }
    return table.section(
        "Bytes for each queued task",
        Table.format(
            "The growth of the live heap when one task object is queued %,.0f times.",
            Footprint.QUEUED));
  }

  /** A machine's speed drifts by more than the starter adds, so each pair is compared alone. */
  private static String startup(Plan plan) throws RunnerException {
    Table table = new Table("Pools, other beans");
    int pairs = Math.max(3, plan.scale(20)); // JMH gives no interval for fewer than three
    for (int[] size : new int[][] {{0, 0}, {1, 0}, {100, 0}, {0, 2000}, {1, 2000}}) {
      ListStatistics stock = new ListStatistics();
      ListStatistics added = new ListStatistics();
      for (int pair = 0; pair < pairs; pair++) {
        double stockMillis = startMillis(plan, Side.STOCK, size[0], size[1]);
        stock.addValue(stockMillis);
        added.addValue(startMillis(plan, Side.OURS, size[0], size[1]) - stockMillis);
      }
      String row = size[0] + ", " + size[1];
      table.put(row, "Stock", "%.0f", stock.getMean());
      table.put(row, "The starter adds", "%.0f", added.getMean());
      table.put(row, "Error", "%.0f", added.getMeanErrorAt(0.95));
    }
    return table.section(
        "Start-up",
        """
        Milliseconds to start a Boot application and bind its pools' meters: the mean of %d pairs of
        fresh JVMs, and its error at 95%% confidence. Stock has pool beans and `@EnableAsync`, with
        the starter switched off.
        """
            .formatted(pairs));
  }

  /** Returns NaN if the plan leaves this size out. */
  private static double startMillis(Plan plan, Side side, int pools, int beans)
      throws RunnerException {
    Map<String, ?> params = Map.of("side", side, "pools", pools, "beans", beans);
    Trial trial = new Trial(StartupBenchmark.class, "start", Mode.SingleShotTime, 1, params);
    Trials trials = new Trials(plan, 1);
    trials.fork(Trials.name("startup", pools, beans), trial);
    return trials.of(trial).median() / 1000;
  }
}
