package io.github.executorguard.benchmarks.cost;

import static io.github.executorguard.benchmarks.cost.Contender.BARE_STOCK;
import static io.github.executorguard.benchmarks.cost.Contender.DYNAMIC_TP;
import static io.github.executorguard.benchmarks.cost.Contender.GUARDED;
import static io.github.executorguard.benchmarks.cost.Contender.TIMED_STOCK;

import io.github.executorguard.benchmarks.cost.Trials.Trial;
import io.github.executorguard.benchmarks.report.Plan;
import io.github.executorguard.benchmarks.report.Table;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.RunnerException;

/** Compares the cost of a task, and of a rejection, with the peers'. */
public final class CostReport {
  private record Load(String title, int senders, int taskMicros) {}

  private static final List<Load> LOADS =
      List.of(
          new Load("1 sender", 1, 0),
          new Load("4 senders", 4, 0),
          new Load("16 senders", 16, 0),
          new Load("4 senders, 10 µs tasks", 4, 10));
  private static final List<Contender> RIVALS = List.of(TIMED_STOCK, DYNAMIC_TP);
  private static final double TARGET = 2;

  private CostReport() {}

  public static String measure(Plan plan) throws RunnerException {
    // After Boot has started, the compiler is busy for some seconds.
    Trials trials = new Trials(plan, 8, 6000);
    return throughput(plan, trials) + rejection(trials);
  }

  private static String throughput(Plan plan, Trials trials) throws RunnerException {
    // Forks differ far more than a fork's iterations do, so there are many short ones.
    int rounds = plan.scale(7);
    Table table = new Table("Pool");
    for (Load load : LOADS) {
      for (int round = 0; round < rounds; round++) {
        for (Contender pool : Contender.values()) {
          if (round == 0 || pool == GUARDED || RIVALS.contains(pool)) {
            trials.fork(
                Trials.name("cost", pool, load.senders(), load.taskMicros()), sending(pool, load));
          }
        }
      }
      String column = load.title();
      for (Contender pool : Contender.values()) {
        trials
            .of(sending(pool, load))
            .showIn(table, pool.title, column, load.taskMicros() == 0 ? "%.2f" : "%.3f");
      }
      double ours = trials.of(sending(GUARDED, load)).median();
      for (Contender rival : RIVALS) {
        double theirs = trials.of(sending(rival, load)).median();
        double target = load.taskMicros() == 0 ? TARGET : 1;
        table.putRatio("ratio to " + rival.title, column, ours / theirs, target);
      }
    }
    return table.section(
        "Cost for each task",
        """
        Millions of tasks completed a second, by 2 to 5 threads with a queue of 10,000: the
        median (and quartiles) of JMH iterations. The pools behind a ratio take turns for %d forks,
        and the others have one. Senders keep at most 8,000 tasks outstanding, so none is rejected.
        Each pool runs in a Boot application with Actuator and Prometheus. The target ratio is 2 with
        empty tasks, and 1 with tasks that compute for 10 µs.
        """
            .formatted(rounds));
  }

  private static String rejection(Trials trials) throws RunnerException {
    Table table = new Table("Pool");
    String column = "µs";
    for (Contender pool : List.of(GUARDED, BARE_STOCK)) {
      trials.fork(Trials.name("rejection", pool), rejecting(pool));
      trials.of(rejecting(pool)).showIn(table, pool.title, column, "%.3f");
    }
    double ratio =
        trials.of(rejecting(BARE_STOCK)).median() / trials.of(rejecting(GUARDED)).median();
    table.putRatio("times cheaper (target 2x)", column, ratio, TARGET);
    return table.section(
        "A thrown rejection",
        """
        One submission to a full pool, thrown and caught on a shallow stack. Stock fills in two
        stack traces and builds its messages each time; executor-guard takes one trace a second,
        and builds its message when that is read.
        """);
  }

  private static Trial sending(Contender pool, Load load) {
    return new Trial(
        CostBenchmark.class,
        "execute",
        Mode.Throughput,
        load.senders(),
        Map.of("contender", pool, "taskMicros", load.taskMicros()));
  }

  private static Trial rejecting(Contender pool) {
    return new Trial(
        RejectionBenchmark.class, "reject", Mode.AverageTime, 1, Map.of("contender", pool));
  }
}
