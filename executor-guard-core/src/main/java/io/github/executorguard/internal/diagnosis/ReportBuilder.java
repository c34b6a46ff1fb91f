package io.github.executorguard.internal.diagnosis;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolReport;
import io.github.executorguard.PoolReport.Activity;
import io.github.executorguard.PoolReport.MethodUsage;
import io.github.executorguard.PoolReport.Times;
import io.github.executorguard.PoolSnapshot;
import io.github.executorguard.internal.stats.Histogram;
import io.github.executorguard.internal.stats.IntervalStats;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.RunSample;
import io.github.executorguard.internal.stats.SecondStats;
import io.github.executorguard.internal.stats.TaskUsage;
import io.github.executorguard.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Puts a {@link PoolReport} together from copies of a pool's numbers. */
public final class ReportBuilder {
  private ReportBuilder() {}

  /** Builds the report of a pool whose last minute was as given, oldest second first. */
  public static PoolReport build(
      PoolProfile profile,
      PoolSnapshot snapshot,
      boolean paused,
      PoolReport.Limit limit,
      List<SecondStats> lastMinute,
      Baseline usual,
      Map<String, TaskUsage.Total> usageByName,
      List<RunSample> running,
      List<PoolReport.KeyUsage> keys) {
    IntervalStats minute = new IntervalStats(lastMinute);
    Diagnosis diagnosis =
        new Diagnoser(profile, snapshot, paused, minute, usual, running).diagnose();
    KeyDiagnosis byKey = new KeyDiagnosis(profile, snapshot, paused, limit.tasks(), minute, keys);
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put("submitted", snapshot.submitted());
    counts.put("saturated", snapshot.saturated());
    for (Outcome outcome : Outcome.values()) {
      counts.put(Text.of(outcome), snapshot.count(outcome));
    }
    Map<String, Long> losses = new LinkedHashMap<>();
    for (OutcomeReason pair : OutcomeReason.ALL) {
      long count = snapshot.count(pair.outcome(), pair.reason());
      if (pair.isLoss() && count > 0) {
        losses.merge(Text.of(pair.reason()), count, Long::sum);
      }
    }
    return new PoolReport(
        byKey.withCause(withLimit(diagnosis, limit, profile, snapshot)),
        byKey.correct(
            new Recommender(profile, minute, usual).recommend(diagnosis.state()),
            diagnosis.state()),
        limit,
        Collections.unmodifiableMap(counts),
        Collections.unmodifiableMap(losses),
        activity(minute.last(Diagnoser.RECENT_SECONDS)),
        activity(minute),
        methods(usageByName),
        keys);
  }

  /** Says why tasks wait while the pool is below its maximum size. */
  private static Diagnosis withLimit(
      Diagnosis diagnosis, PoolReport.Limit limit, PoolProfile profile, PoolSnapshot pool) {
    return limit.tasks() < profile.maxSize() && pool.queued() > 0
        ? new Diagnosis(diagnosis.state(), diagnosis.summary() + " " + limit.summary())
        : diagnosis;
  }

  private static Activity activity(IntervalStats interval) {
    return new Activity(
        interval.seconds(),
        interval.perSecond(interval.submitted()),
        interval.perSecond(interval.ran()),
        interval.perSecond(interval.count(OutcomeReason.FAILED)),
        interval.perSecond(interval.count(OutcomeReason::isLoss)),
        interval.peak(SecondStats::peakActive),
        interval.peak(SecondStats::peakQueued),
        times(interval.waits()),
        times(interval.runs()));
  }

  private static Times times(Histogram histogram) {
    return new Times(
        histogram.meanNanos() / 1e6,
        (double) histogram.quantileNanos(0.5) / 1e6,
        (double) histogram.quantileNanos(0.95) / 1e6,
        (double) histogram.quantileNanos(0.99) / 1e6);
  }

  private static List<MethodUsage> methods(Map<String, TaskUsage.Total> byName) {
    double calls = Math.max(1, byName.values().stream().mapToDouble(TaskUsage.Total::calls).sum());
    double nanos = Math.max(1, byName.values().stream().mapToDouble(TaskUsage.Total::nanos).sum());
    List<MethodUsage> methods = new ArrayList<>();
    byName.forEach((name, total) ->
        methods.add(
            new MethodUsage(
                name,
                total.calls(),
                (double) total.calls() / calls,
                (double) total.nanos() / 1e9,
                (double) total.nanos() / nanos)));
    return methods.stream()
        .sorted(
            Comparator.comparingDouble(MethodUsage::threadSeconds)
                .reversed()
                .thenComparing(MethodUsage::name))
        .toList();
  }
}
