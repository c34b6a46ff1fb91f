package io.github.executorguard;

import io.github.executorguard.Window.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a pool has been doing, what state that puts it in, and what sizes it calls for. Immutable.
 *
 * @param counts since the pool was created: {@code submitted}, {@code saturated} and each outcome
 * @param losses since then, the tasks lost for each reason that has occurred
 * @param recent the last ten seconds, or the pool's life if that is shorter
 * @param lastMinute likewise
 * @param methods since the pool was created, with the most thread time first
 */
public record PoolReport(
    Diagnosis diagnosis,
    Recommendation recommendation,
    Map<String, Long> counts,
    Map<String, Long> losses,
    Activity recent,
    Activity lastMinute,
    List<MethodUsage> methods) {

  /**
   * The load over a stretch of time.
   *
   * @param submittedPerSecond refused tasks included
   * @param finishedPerSecond the tasks whose run ended, in whatever way
   * @param lostPerSecond the tasks rejected, dropped or abandoned
   * @param waitTime how long the finished tasks had waited
   * @param runTime how long they ran
   */
  public record Activity(
      double seconds,
      double submittedPerSecond,
      double finishedPerSecond,
      double failedPerSecond,
      double lostPerSecond,
      int peakActive,
      int peakQueued,
      Times waitTime,
      Times runTime) {}

  /** Durations, all 0 if there were none. A percentile is within an eighth of the true one. */
  public record Times(double meanMillis, double p50Millis, double p95Millis, double p99Millis) {}

  /** One method's or named task's use of the workers. Shares are from 0 to 1. */
  public record MethodUsage(
      String name, long calls, double callShare, double threadSeconds, double threadTimeShare) {}

  /** Reports on a pool. Holds the pool's lock only to copy its last minute. */
  public static PoolReport of(GuardedExecutor pool) {
    Dispatcher dispatcher = pool.engine.dispatcher;
    Span minute = new Span(dispatcher.recent());
    PoolProfile profile = pool.profile();
    PoolSnapshot snapshot = pool.snapshot();
    Diagnosis diagnosis =
        new Diagnoser(profile, snapshot, dispatcher.isPaused(), minute).diagnose();
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put("submitted", snapshot.submitted());
    counts.put("saturated", snapshot.saturated());
    for (Outcome outcome : Outcome.values()) {
      counts.put(Text.of(outcome), snapshot.count(outcome));
    }
    Map<String, Long> losses = new LinkedHashMap<>();
    for (Fate fate : Counts.FATES) {
      long count = snapshot.count(fate.outcome, fate.reason);
      if (fate.isLoss() && count > 0) {
        losses.merge(Text.of(fate.reason), count, Long::sum);
      }
    }
    return new PoolReport(
        diagnosis,
        new Recommender(profile, minute).recommend(diagnosis.state()),
        Collections.unmodifiableMap(counts),
        Collections.unmodifiableMap(losses),
        activity(minute.last(Diagnoser.RECENT_SECONDS)),
        activity(minute),
        methods(pool.engine.timings));
  }

  private static Activity activity(Span span) {
    return new Activity(
        span.seconds(),
        span.perSecond(span.submitted()),
        span.perSecond(span.ran()),
        span.perSecond(span.count(Fate.FAILED)),
        span.perSecond(span.count(Fate::isLoss)),
        span.peak(Slice::peakActive),
        span.peak(Slice::peakQueued),
        times(span.waits),
        times(span.runs));
  }

  private static Times times(Histogram histogram) {
    return new Times(
        histogram.meanNanos() / 1e6,
        (double) histogram.quantileNanos(0.5) / 1e6,
        (double) histogram.quantileNanos(0.95) / 1e6,
        (double) histogram.quantileNanos(0.99) / 1e6);
  }

  private static List<MethodUsage> methods(Timings timings) {
    record Read(String name, long calls, double nanos) {}
    List<Read> reads = new ArrayList<>();
    timings
        .byName()
        .forEach(
            (name, usage) ->
                reads.add(new Read(name, usage.calls.sum(), usage.nanos.doubleValue())));
    double calls = Math.max(1, reads.stream().mapToDouble(Read::calls).sum());
    double nanos = Math.max(1, reads.stream().mapToDouble(Read::nanos).sum());
    return reads.stream()
        .sorted(Comparator.comparingDouble(Read::nanos).reversed().thenComparing(Read::name))
        .map(
            read ->
                new MethodUsage(
                    read.name(),
                    read.calls(),
                    (double) read.calls() / calls,
                    read.nanos() / 1e9,
                    read.nanos() / nanos))
        .toList();
  }
}
