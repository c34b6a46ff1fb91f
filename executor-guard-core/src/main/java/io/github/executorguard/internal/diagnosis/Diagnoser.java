package io.github.executorguard.internal.diagnosis;

import static io.github.executorguard.internal.text.Quantities.count;
import static io.github.executorguard.internal.text.Quantities.number;
import static io.github.executorguard.internal.text.Quantities.time;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.Diagnosis.State;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolSnapshot;
import io.github.executorguard.internal.stats.IntervalStats;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.RunSample;
import io.github.executorguard.internal.stats.SecondStats;
import java.util.List;
import java.util.Optional;

/** Computes a {@link Diagnosis} from a pool's numbers. It tests for the worst state first. */
final class Diagnoser {
  /** How long a loss or a burst stays in the diagnosis: long enough for an operator to see it. */
  static final int RECENT_SECONDS = 10;

  /** The window for the queue's trend and the run time. A shorter one would follow every burst. */
  static final int TREND_SECONDS = 5;

  /** Fewer errors or slow runs may be chance. */
  private static final int MIN_RUNS = 5;

  /** A steady load also queues a few tasks now and then. */
  private static final int MIN_BURST = 10;

  private final PoolProfile profile;
  private final PoolSnapshot gauges;
  private final boolean paused;
  private final IntervalStats minute;
  private final IntervalStats recent;
  private final IntervalStats trend;
  private final IntervalStats latestRuns;
  private final Baseline usual;
  private final long secondsWithoutProgress;
  private final double longRunSeconds;
  private final List<RunSample> stuck;
  private final boolean onlyLoops;

  Diagnoser(
      PoolProfile profile,
      PoolSnapshot gauges,
      boolean paused,
      IntervalStats minute,
      Baseline usual,
      List<RunSample> running) {
    this.profile = profile;
    this.gauges = gauges;
    this.paused = paused;
    this.minute = minute;
    this.recent = minute.last(RECENT_SECONDS);
    this.trend = minute.last(TREND_SECONDS);
    boolean working = gauges.active() > 0 || recent.ran() > 0;
    this.latestRuns = working ? minute.last(TREND_SECONDS, MIN_RUNS) : trend;
    this.usual = usual;
    StuckRule rule = new StuckRule(profile, usual);
    this.longRunSeconds = rule.longRunNanos() / 1e9;
    this.stuck = rule.stuckAmong(running);
    this.onlyLoops = !running.isEmpty() && running.stream().allMatch(RunSample::mayBeLoop);
    this.secondsWithoutProgress = minute.latest().secondsWithoutProgress();
  }

  Diagnosis diagnose() {
    return stalled()
        .or(this::failing)
        .or(this::slow)
        .or(this::hungThreads)
        .or(this::overflowing)
        .or(this::standingQueue)
        .or(this::someStuck)
        .or(this::burst)
        .orElseGet(this::healthy);
  }

  private Optional<Diagnosis> stalled() {
    if (paused && gauges.queued() > 0) {
      return found(State.STALLED, "Stalled: the pool is stopped, and starts none of its queue");
    }
    double longRun = longRunSeconds;
    if (longRun == 0) {
      return secondsWithoutProgress >= StuckRule.SECONDS_IF_UNKNOWN && workIsHeldUp()
          ? found(
              State.STALLED,
              "Stalled: no task has ever completed, and the running ones began %s s ago or more (if"
                  + " they take that long, declare workload.latency)",
              secondsWithoutProgress)
          : Optional.empty();
    }
    return isStuckFor(Baseline.stallNanos(longRun * 1e9) / 1e9)
        ? found(
            State.STALLED,
            "Stalled: no worker has finished a task for %s s, though few tasks take over %s",
            secondsWithoutProgress,
            time(longRun * 1e9))
        : Optional.empty();
  }

  private Optional<Diagnosis> failing() {
    if (latestRuns.errors() < MIN_RUNS || !usual.failsMore(latestRuns)) {
      return Optional.empty();
    }
    return found(
        State.FAILING_DOWNSTREAM,
        "Failing downstream: %s%% of the tasks of the last %s s threw or ran out of time%s, and"
            + " more threads would not mend that",
        Math.round(100 * Baseline.errorShareOf(latestRuns)),
        Math.round(latestRuns.seconds()),
        usual.isEstablished()
            ? ", against a usual " + Math.round(100 * usual.errorShare()) + "%"
            : "");
  }

  private Optional<Diagnosis> slow() {
    String runTime;
    if ((usual.isSlower(latestRuns) && severalRunsWereSlow()) || overflowedBySlowness(trend)) {
      runTime = runTimeOf(latestRuns);
    } else if (usual.weight() > 0 && isStuckFor(Math.max(2, 3 * longRunSeconds))) {
      runTime = "over " + secondsWithoutProgress + " s";
    } else if (overflowedBySlowness(recent)) {
      runTime = runTimeOf(recent) + " in the last " + Math.round(recent.seconds()) + " s";
    } else {
      return Optional.empty();
    }
    return found(
        State.SLOW_DOWNSTREAM,
        "Slow downstream: run time rose from a usual %s to %s, so more threads would only move the"
            + " queue",
        time(usual.meanNanos()),
        runTime);
  }

  private static String runTimeOf(IntervalStats interval) {
    return (interval.runsWereCutShort() ? "over " : "") + time(interval.runs().meanNanos());
  }

  /**
   * Whether the pool overflowed under an even load that it carries at the usual run time. Then a
   * small rise is the cause, and a timeout that cuts the runs short may hide a large one.
   */
  private boolean overflowedBySlowness(IntervalStats interval) {
    double peakRate = (double) interval.peakArrivals();
    return interval.overflowed()
        && usual.isSlowerBy(0.25, interval)
        && peakRate <= 2 * interval.perSecond(interval.submitted())
        && peakRate * usual.meanNanos() / usual.batchSize() / 1e9
            <= interval.peak(SecondStats::peakActive);
  }

  /** A hung task never shows in the run time, but its thread is missing from the work done. */
  private Optional<Diagnosis> hungThreads() {
    int busy = trend.min(SecondStats::peakActive);
    double held = busy - trend.threadsBusyWithEndedRuns();
    if (!usual.isEstablished()
        || !trend.queueNeverEmptied()
        || trend.seconds() < 4 * longRunSeconds
        || held < Math.max(0.9, 0.45 * busy)) {
      return Optional.empty();
    }
    return found(
        State.SLOW_DOWNSTREAM,
        "Slow downstream: tasks that do not end hold about %s, though few tasks take over %s, and"
            + " more threads would be held too",
        count(Math.round(held), "thread"),
        time(longRunSeconds * 1e9));
  }

  /** Stuck tasks that cause no other trouble yet. */
  private Optional<Diagnosis> someStuck() {
    return stuck.isEmpty()
        ? Optional.empty()
        : found(
            State.SLOW_DOWNSTREAM,
            "Slow downstream: tasks that do not end hold %s",
            count(stuck.size(), "thread"));
  }

  /** One very slow task can double a mean. */
  private boolean severalRunsWereSlow() {
    double share = 1 - (MIN_RUNS - 0.5) / (double) latestRuns.ran();
    return (double) latestRuns.runs().quantileNanos(share) > 1.5 * usual.meanNanos();
  }

  private Optional<Diagnosis> overflowing() {
    if (!recent.overflowed()) {
      return Optional.empty();
    }
    return found(
        State.SATURATED,
        "Saturated%s: in the last %s s, %s%s",
        gauges.queued() == 0 && !minute.last(1).overflowed() ? " a moment ago" : "",
        Math.round(recent.seconds()),
        flow(recent),
        recent.foundFull() == 0 ? "" : ", and " + recent.foundFull() + " found the pool full");
  }

  private Optional<Diagnosis> standingQueue() {
    if (gauges.queued() == 0 || !trend.queueNeverEmptied()) {
      return Optional.empty();
    }
    int before = trend.first().firstQueued();
    long growth = (long) gauges.queued() - before;
    if (growth > Math.max(gauges.threads(), trend.submitted() / 20)) {
      return found(
          State.SATURATED,
          "Saturated: %s, so the queue grew from %s in %s s",
          flow(trend),
          before,
          Math.round(trend.seconds()));
    }
    if (gauges.queued() <= trend.perSecond(-growth) * RECENT_SECONDS) {
      return found(
          State.ABSORBING_BURST,
          "Absorbing a burst: the queue rose to %s and will have drained in about %s",
          minute.peak(SecondStats::peakQueued),
          timeToDrain(growth));
    }
    return found(
        State.BACKLOGGED,
        "Backlogged: the queue stands, though arrivals are at %s a second against a peak of %s,"
            + " and %s a second finish%s",
        number(trend.perSecond(trend.submitted())),
        minute.peakArrivals(),
        number(trend.perSecond(trend.ran())),
        growth < 0 ? ", which drains it in about " + timeToDrain(growth) : "");
  }

  private String timeToDrain(long growth) {
    return time(gauges.queued() / trend.perSecond(-growth) * 1e9);
  }

  private Optional<Diagnosis> burst() {
    int peak = recent.peak(SecondStats::peakQueued);
    // A batcher's next batch gathers in the queue, at any steady load.
    double ordinary = gauges.threads() * (2 * recent.busiestSecond().batchSize() - 1);
    if (peak < Math.max(MIN_BURST, ordinary) && peak <= profile.queueCapacity() / 2) {
      return Optional.empty();
    }
    return found(
        State.ABSORBING_BURST,
        "Absorbing a burst: the queue rose to %s%s",
        peak,
        gauges.queued() == 0 ? " and drained" : ", and has room for more");
  }

  private Diagnosis healthy() {
    String evidence =
        recent.ran() > 0
            ? flow(recent)
                + ", with a p95 wait of "
                + time((double) recent.waits().quantileNanos(0.95))
            : "no task ended in the last " + Math.round(recent.seconds()) + " s";
    return withGauges(State.HEALTHY, "Healthy: " + evidence);
  }

  private boolean isStuckFor(double seconds) {
    return (double) secondsWithoutProgress >= seconds
        && (workIsHeldUp() || (gauges.active() >= profile.maxSize() && !onlyLoops));
  }

  private boolean workIsHeldUp() {
    return gauges.queued() > 0 || recent.overflowed();
  }

  private static String flow(IntervalStats interval) {
    long finished = interval.count(OutcomeReason.COMPLETED) + interval.count(OutcomeReason.FAILED);
    return "%s tasks a second arrived and %s finished"
        .formatted(
            number(interval.perSecond(interval.submitted())), number(interval.perSecond(finished)));
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation's jar is not there at run time
  private Optional<Diagnosis> found(State state, String sentence, Object... figures) {
    return Optional.of(withGauges(state, sentence.formatted(figures)));
  }

  private Diagnosis withGauges(State state, String sentence) {
    String losses = recent.describeLosses();
    return new Diagnosis(
        state,
        "%s; %s of %s threads are busy and %s queued%s.%s"
            .formatted(
                sentence,
                gauges.active(),
                gauges.threads(),
                gauges.queued() == 1 ? "1 task is" : gauges.queued() + " tasks are",
                losses.isEmpty() ? "" : "; lately " + losses,
                stuck.isEmpty() ? "" : " " + StuckRule.describe(stuck) + "."));
  }
}
