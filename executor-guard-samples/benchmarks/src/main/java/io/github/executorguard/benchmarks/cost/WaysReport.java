package io.github.executorguard.benchmarks.cost;

import io.github.executorguard.benchmarks.cost.Trials.Trial;
import io.github.executorguard.benchmarks.report.Plan;
import io.github.executorguard.benchmarks.report.Table;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.RunnerException;

/** Times every way into a pool, beside a stock pool where that has the same way. */
public final class WaysReport {
  private WaysReport() {}

  public static String measure(Plan plan) throws RunnerException {
    Trials trials = new Trials(plan, 4);
    // After Boot has started, the compiler is busy for some seconds.
    Trials inBoot = new Trials(plan, 4, 8000);
    return throughput(trials, inBoot) + roundTrip(trials) + guardedCall(plan, trials);
  }

  private static String throughput(Trials direct, Trials inBoot) throws RunnerException {
    Table table = new Table("Way in");
    for (Way way : Way.values()) {
      Trials trials = way.startsBoot() ? inBoot : direct;
      for (Setting setting : Setting.values()) {
        for (Side side : Side.offering(way, setting)) {
          Trial trial = trial("send", Mode.Throughput, side, way, setting);
          trials.fork(Trials.name("ways", way, setting, side), trial);
          table.put(side.of(way.title), setting.title, "%.2f", trials.of(trial).median());
        }
      }
    }
    return table.section(
        "Every way in",
        """
        Millions of empty tasks completed a second from one sender: the median of one JMH fork. The
        base is 2 threads and a queue of 10,000, and each other column changes one thing. The sender
        keeps at most 80% of the queue, or 8,000 tasks, outstanding. executor-guard has its meters
        bound; stock times nothing, and has no timeout. The context is one MDC entry, which stock
        carries with Spring's `ContextPropagatingTaskDecorator`. A `@Guarded` call waits for its
        task, so its figure is one of round trips. The ways with keys use 1,009 in turn.
        """);
  }

  private static String roundTrip(Trials trials) throws RunnerException {
    Table table = new Table("Pool");
    for (Setting setting : List.of(Setting.BASE, Setting.TIMEOUT, Setting.MANY_THREADS)) {
      for (Side side : Side.offering(Way.SUBMIT, setting)) {
        Trial trial = trial("roundTrip", Mode.AverageTime, side, Way.SUBMIT, setting);
        trials.fork(Trials.name("round-trip", setting, side), trial);
        trials.of(trial).showIn(table, side.title, setting.title, "%.1f");
      }
    }
    return table.section(
        "One task, there and back",
        "Microseconds from submitting a task until the waiting sender learns that it ran.");
  }

  private static String guardedCall(Plan plan, Trials trials) throws RunnerException {
    // Waking a thread takes most of the time, and differs from fork to fork.
    int rounds = plan.scale(7);
    for (int round = 0; round < rounds; round++) {
      for (Side side : Side.values()) {
        trials.fork(Trials.name("guarded-call", side), calling(side));
      }
    }
    Table table = new Table("Call");
    trials.of(calling(Side.OURS)).showIn(table, "@Guarded", "µs", "%.1f");
    trials.of(calling(Side.STOCK)).showIn(table, "stock submit and get", "µs", "%.1f");
    double ratio = trials.of(calling(Side.OURS)).median() / trials.of(calling(Side.STOCK)).median();
    table.put("ratio (target at most 1.2x)", "µs", "%.2fx, " + Table.verdict(ratio <= 1.2), ratio);
    return table.section(
        "A guarded call",
        "One empty call and its answer. The two take turns for %d forks.".formatted(rounds));
  }

  private static Trial calling(Side side) {
    return new Trial(GuardedBenchmark.class, "call", Mode.AverageTime, 1, Map.of("side", side));
  }

  private static Trial trial(String method, Mode mode, Side side, Way way, Setting setting) {
    return new Trial(
        WaysBenchmark.class, method, mode, 1, Map.of("side", side, "way", way, "setting", setting));
  }
}
