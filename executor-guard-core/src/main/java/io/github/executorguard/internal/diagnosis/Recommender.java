package io.github.executorguard.internal.diagnosis;

import static io.github.executorguard.internal.text.Quantities.count;
import static io.github.executorguard.internal.text.Quantities.number;
import static io.github.executorguard.internal.text.Quantities.time;

import io.github.executorguard.Diagnosis.State;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.Recommendation;
import io.github.executorguard.Recommendation.Sizes;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.stats.IntervalStats;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.SecondStats;
import java.time.Duration;
import java.util.Arrays;

/**
 * Computes a {@link Recommendation}: threads by Little's law for the busiest stretch of the last
 * minute, and a queue for the backlog that the minute's arrivals would leave those threads.
 */
public final class Recommender {
  public static final Recommendation MORE_THREADS_DO_NOT_HELP =
      new Recommendation(
          null,
          "The pool finds its own size and is below max-size, so a higher one would not be used:"
              + " lower the load, or give what the tasks call more capacity.");

  /** A 95th percentile of fewer runs means little. */
  private static final int MIN_RUNS = 10;

  /** A rate that lasts this long is a load, and not a burst. */
  private static final int MIN_SECONDS = 3;

  /** Threads that are always busy never drain a backlog, so a quarter is added. */
  private static final double HEADROOM = 1.25;

  private final PoolProfile profile;
  private final IntervalStats minute;
  private final IntervalStats sample;
  private final long[] arrivals;
  private final double meanNanos;
  private final double p95Nanos;

  public Recommender(PoolProfile profile, IntervalStats minute, Baseline usual) {
    this.profile = profile;
    this.minute = minute;
    this.arrivals = minute.arrivals();
    // Batches grow with the load, so only those of the busiest time say what that load takes.
    this.sample =
        minute.batchSize() > 1
            ? minute.busiestSecond()
            : minute.last(Diagnoser.TREND_SECONDS, 10 * MIN_RUNS);
    double floor = sample.runsWereCutShort() ? usual.meanNanos() : 0;
    this.meanNanos = Math.max(floor, sample.runs().meanNanos());
    this.p95Nanos = Math.max(meanNanos, (double) sample.runs().quantileNanos(0.95));
  }

  /** Returns whether the pool finds its own size, and has not needed its maximum. */
  public static boolean adaptsBelowMax(PoolProfile profile, int peakActive) {
    return profile.growth() == Growth.ADAPTIVE && peakActive < profile.maxSize();
  }

  /** An adaptive pool grows by itself, and a higher core size would only keep it from shrinking. */
  public static int coreSizeFor(PoolProfile profile, int threads) {
    return profile.growth() == Growth.ADAPTIVE ? profile.coreSize() : threads;
  }

  public Recommendation recommend(State state) {
    if (state.compareTo(State.SLOW_DOWNSTREAM) >= 0) {
      return new Recommendation(
          null, "Sizes are not the trouble: first find what the tasks wait for or fail on.");
    }
    if (minute.ran() < MIN_RUNS || minute.seconds() < MIN_SECONDS) {
      return new Recommendation(
          null,
          "Too little data: %s ran in the last %s s, and it takes %s tasks and %s s."
              .formatted(
                  count(minute.ran(), "task"), (int) minute.seconds(), MIN_RUNS, MIN_SECONDS));
    }
    if (state.compareTo(State.ABSORBING_BURST) > 0
        && adaptsBelowMax(
            profile, minute.last(Diagnoser.RECENT_SECONDS).peak(SecondStats::peakActive))) {
      return MORE_THREADS_DO_NOT_HELP;
    }
    double rate = busiestRate();
    int core = threadsFor(rate, meanNanos);
    int max = threadsFor(rate, p95Nanos);
    String arithmetic =
        ("Up to %s tasks a second were offered, and they ran for %s (p95 %s)%s. With a quarter to"
                + " spare that takes %s (%s at p95).")
            .formatted(
                number(rate),
                time(meanNanos),
                time(p95Nanos),
                batches(),
                count(core, "thread"),
                max);
    Sizes current = new Sizes(profile.coreSize(), profile.maxSize(), profile.queueCapacity());
    Sizes sizes = minute.overflowed() || state != State.HEALTHY ? grown(core, max) : current;
    String advice =
        sizes.equals(current)
            ? "The sizes in force carry this%s."
                .formatted(core > profile.maxSize() ? ", with little to spare" : "")
            : "Set core-size %s, max-size %s and queue-capacity %s, if what the tasks call can take it."
                .formatted(sizes.coreSize(), sizes.maxSize(), sizes.queueCapacity());
    return new Recommendation(sizes, arithmetic + " " + advice + caveats(max));
  }

  private Sizes grown(int coreForRate, int maxForRate) {
    int core = Math.max(profile.coreSize(), coreForRate);
    Duration timeout = profile.timeout();
    if (timeout != null && (double) timeout.toNanos() > p95Nanos) {
      // A longer queue is no use to a burst whose tail would time out in it.
      double maxWait = ((double) timeout.toNanos() - p95Nanos) / HEADROOM;
      while (core < Integer.MAX_VALUE / 2
          && (backlog(core, true) - core) * threadNanosPerTask() / core > maxWait) {
        core += Math.max(1, core / 10);
      }
    }
    int queue = minute.foundFull() > 0 ? (int) Math.ceil(backlog(core, false)) : 0;
    return new Sizes(
        coreSizeFor(profile, core),
        Math.max(core, Math.max(profile.maxSize(), maxForRate)),
        Math.max(profile.queueCapacity(), queue));
  }

  /**
   * Replays the minute on this many threads, and returns the most tasks that were unfinished. The
   * window does not say when in its second a task came. For room, all are taken to come at once;
   * for time, only those above the steady rate, since a steady flow does not wait.
   */
  private double backlog(int threads, boolean burstsOnly) {
    long steady = burstsOnly ? steadyRate() : 0;
    double served = threads * 1e9 / Math.max(1, threadNanosPerTask());
    double left = 0;
    double most = 0;
    for (long arrived : arrivals) {
      most = Math.max(most, left + (double) (arrived - steady));
      left = Math.max(0, left + (double) arrived - served);
    }
    return most;
  }

  /** The steady rate covers a load that began too lately to have raised a ten-second mean. */
  private double busiestRate() {
    double busiest = (double) steadyRate();
    int length = Math.min(arrivals.length, Diagnoser.RECENT_SECONDS);
    for (int from = 0; from + length <= arrivals.length; from++) {
      long sum = Arrays.stream(arrivals, from, from + length).sum();
      busiest = Math.max(busiest, (double) sum / Math.min(length, minute.seconds()));
    }
    return busiest;
  }

  /** Returns the highest rate that was kept up for three seconds in a row. */
  private long steadyRate() {
    long steady = 0;
    for (int from = 0; from + MIN_SECONDS <= arrivals.length; from++) {
      steady =
          Math.max(steady, Arrays.stream(arrivals, from, from + MIN_SECONDS).min().orElseThrow());
    }
    return steady;
  }

  private int threadsFor(double rate, double runNanos) {
    return (int) Math.max(1, Math.ceil(HEADROOM * rate * runNanos / sample.batchSize() / 1e9));
  }

  private double threadNanosPerTask() {
    return meanNanos / sample.batchSize();
  }

  private String batches() {
    return sample.batchSize() > 1 ? " in batches of " + number(sample.batchSize()) : "";
  }

  /** Names the problems that new sizes would not fix. */
  private String caveats(int threads) {
    StringBuilder caveats = new StringBuilder();
    if (minute.count(OutcomeReason.REJECTED_CALLER_LIMIT) > 0) {
      caveats.append(
          " But max-held-callers refused callers, and no size lifts it: this load needs %s or more."
              .formatted(threads));
    }
    if (minute.count(OutcomeReason.DEADLOCKED) > 0) {
      caveats.append(" But tasks waited for this pool's own tasks: move those to a second pool.");
    }
    Duration declared = profile.workload().latency();
    if (declared != null && meanNanos > 2.0 * (double) declared.toNanos()) {
      caveats.append(
          " The declared workload.latency is only %s, so look first at what the tasks call."
              .formatted(time(declared)));
    }
    if (Bounds.holdsCallersWhenFull(profile) && minute.foundFull() > 0) {
      caveats.append(" The pool slowed its callers, so the true demand may be higher.");
    }
    return caveats.toString();
  }
}
