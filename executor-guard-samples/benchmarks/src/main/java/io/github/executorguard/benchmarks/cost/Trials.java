package io.github.executorguard.benchmarks.cost;

import io.github.executorguard.benchmarks.report.Plan;
import io.github.executorguard.benchmarks.report.Samples;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs JMH one fork at a time, so that contenders can take turns, and collects the scores. */
final class Trials {
  /** One benchmark method with its parameters, in throughput or time for each operation. */
  record Trial(Class<?> type, String method, Mode mode, int threads, Map<String, ?> params) {}

  private final Plan plan;
  private final int iterations;
  private final int warmUpMillis;
  private final Map<Trial, Samples> scores = new HashMap<>();

  /** Measures this many iterations of 250 ms in each fork, after 1.5 s of warming up. */
  Trials(Plan plan, int iterations) {
    this(plan, iterations, 1500);
  }

  Trials(Plan plan, int iterations, int warmUpMillis) {
    this.warmUpMillis = warmUpMillis;
    this.plan = plan;
    this.iterations = iterations;
  }

  /** Joins words and constants to a trial's name, such as {@code cost/timed-stock/4}. */
  static String name(Object... words) {
    StringBuilder name = new StringBuilder();
    for (Object word : words) {
      name.append(name.isEmpty() ? "" : "/").append(word);
    }
    return name.toString().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Runs one more fork of a trial, if the plan wants it. */
  void fork(String name, Trial trial) throws RunnerException {
    if (!plan.begin(name)) {
      return;
    }
    boolean cold = trial.mode() == Mode.SingleShotTime;
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(Pattern.quote(trial.type().getName() + "." + trial.method()) + "$")
            .mode(trial.mode())
            .timeUnit(TimeUnit.MICROSECONDS)
            .threads(trial.threads())
            .forks(1)
            .jvmArgsAppend("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch")
            .warmupIterations(cold ? 0 : 1)
            .warmupTime(TimeValue.milliseconds((long) (warmUpMillis * Math.min(plan.length(), 2))))
            .measurementIterations(cold ? 1 : plan.scale(iterations))
            .measurementTime(TimeValue.milliseconds(250))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    trial.params().forEach((key, value) -> options.param(key, value.toString()));
    for (var fork : new Runner(options.build()).runSingle().getBenchmarkResults()) {
      fork.getIterationResults().forEach(it -> of(trial).add(it.getPrimaryResult().getScore()));
    }
  }

  /** Returns a trial's scores: millions a second, or microseconds each. */
  Samples of(Trial trial) {
    return scores.computeIfAbsent(trial, key -> new Samples());
  }
}
