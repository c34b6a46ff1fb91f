package io.github.executorguard.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * Decides how many tasks a pool runs at once: the fewest that complete the most.
 *
 * <p>It works in rounds. Each {@link Round} measures the cost of a task at one limit, the {@link
 * CapacityEstimate} takes that in, and the next limit is the estimate's median. Every other round
 * tries the high or the low end of what is still plausible, which is the median itself once the
 * estimate is sure. The limit rises only if tasks waited for it. While it climbs by doubling,
 * rounds are as short as can be: a low limit yields few runs, and a doubling too many is easy to
 * see.
 *
 * <p>No round ends while no task does. So if tasks wait and none ends for long, the limit doubles,
 * again and again: the running tasks may hang, or wait for the queued ones. Once tasks end again,
 * those that still hang get a thread each on top of the chosen limit, and are not measured.
 *
 * <p>Times are in nanoseconds. Only {@link #setRange} and {@link #explain} need memory. Not
 * thread-safe.
 */
public final class AdaptiveLimit {
  /** Long against the scheduler's noise, and against the work of updating the estimate. */
  private static final long MIN_ROUND = TimeUnit.MILLISECONDS.toNanos(80);

  /** A round goes on until its cost is known to about a third, which is enough to be of use. */
  private static final double MAX_VARIANCE = 0.1;

  /** But it needs no more runs than this, so that it ends even if they all fail. */
  private static final int ENOUGH_RUNS = 50;

  /** A long round counts as this many tenths of a second, or it would forget all earlier ones. */
  private static final double MAX_TENTHS = 3;

  /** The quantiles that are tried. Only a try shows spare capacity, so the higher is bolder. */
  private static final double HIGH = 0.75;

  private static final double LOW = 0.08;

  /** Once in this many rounds, a higher or a lower limit is tried however sure the estimate is. */
  private static final int CHECK_EVERY = 24;

  /**
   * The first step up, as a share: it costs little if it is wrong. Steps then grow to a doubling.
   */
  private static final double MIN_STEP = 0.1;

  /**
   * Steps grow by this factor while the estimate stays ahead. Faster growth overshoots on noise.
   */
  private static final double STEP_GROWTH = 1.6;

  /** A lower limit is tried at no less than this share of the median, for the same reason. */
  private static final double LOWEST_TRY = 0.77;

  /** One round, which may be an outlier, leaves at least this share of the limit in use. */
  private static final double DEEPEST_CUT = 0.35;

  /** A load that uses less than this share of the limit is light. */
  private static final double LIGHT_LOAD = 0.5;

  /** A light load still counts if tasks take this many times as long as usual: that is no noise. */
  private static final double CLEARLY_SLOW = 4;

  /** A silence is a stall after this many run times. Overload can slow tasks nearly that much. */
  private static final int STALL_RUNS = 20;

  /** And never before this, so that a pause of the JVM or the network is not one. */
  private static final long MIN_STALL = TimeUnit.MILLISECONDS.toNanos(300);

  private final Round round = new Round();
  private CapacityEstimate estimate = new CapacityEstimate(1);
  private int min = 1;
  private int max = 1;
  private int limit;

  /** The limit without what stalls have added to it. */
  private int chosen;

  /** Whether no task has ended since the latest stall. */
  private boolean stalled;

  /** The runs that were under way when the latest stall ended, and still are. */
  private int stalledRuns;

  private long stallEndedAt;

  /** The estimate's median, or 0 before the first measurement. */
  private int best;

  private double step = 1;
  private long rounds;
  private boolean failing;

  /** How many runs must end before the next round begins, so that it sees only the new limit. */
  private int runsToSkip = 1;

  private int running;
  private boolean waiting;
  private boolean waitedInRound;
  private long updatedAt;
  private long progressAt;
  private long stallAfter = MIN_STALL;
  private boolean measuredSinceStall;

  /** Starts at this limit, once {@link #setRange} has been called. */
  public AdaptiveLimit(int initial) {
    chosen = initial;
  }

  /** Sets the lowest and highest limit. With a new maximum, the estimate starts afresh. */
  public void setRange(int min, int max) {
    if (max != this.max) {
      estimate = new CapacityEstimate(max);
    }
    this.min = min;
    this.max = max;
    chosen = inRange(chosen);
    limit = inRange(Math.max(limit, chosen + stalledRuns));
  }

  public int limit() {
    return limit;
  }

  /** Takes note of the tasks that run, and of those that could start if the limit allowed. */
  public void update(long now, int runningNow, int waitingNow) {
    advance(now);
    running = runningNow;
    stalledRuns = Math.min(stalledRuns, running); // a worker that is replaced reports no end
    if (!waiting) {
      progressAt = now;
    } else if (now - nextUpdate() >= 0) {
      progressAt = now;
      if (running >= limit && limit < max) {
        limit = inRange(2.0 * limit);
        stallAfter *= 2;
        stalled = true;
      }
    }
    waiting = waitingNow > 0;
    waitedInRound |= waiting && running >= limit;
  }

  /** Returns when {@link #update} is due, if tasks wait and nothing else happens. */
  public long nextUpdate() {
    return progressAt + stallAfter;
  }

  /** Lets one task more start than now run, because they cannot end without it. */
  public void raiseAbove(int runningNow) {
    moveTo(Math.max(chosen, runningNow + 1 - stalledRuns));
  }

  /** Takes note of the end of a task or a batch, of which this many tasks succeeded. */
  public void onRunEnd(long startedAt, long now, int successes) {
    advance(now);
    progressAt = updatedAt;
    if (stalledRuns > 0 && startedAt - stallEndedAt < 0) {
      stalledRuns--;
      runsToSkip = Math.max(runsToSkip, 1);
    }
    if (stalled) {
      // A single stall was the downstream's. If it comes back at once, the threads were needed.
      chosen = measuredSinceStall ? chosen : limit;
      stalledRuns = measuredSinceStall ? running - 1 : 0;
      stallEndedAt = now;
      runsToSkip = chosen;
      stalled = false;
      measuredSinceStall = false;
    }
    limit = inRange(chosen + stalledRuns);
    if (runsToSkip > 0) {
      runsToSkip--;
    } else {
      round.addRun(now - startedAt, successes);
      if (!isRoundComplete()) {
        return;
      }
      endRound();
    }
    round.restart(updatedAt);
    waitedInRound = false;
  }

  /** Threads read the clock before they take the pool's lock, so times may come out of order. */
  private void advance(long now) {
    if (running == 0 || now - updatedAt > 0) {
      round.addTime(now - updatedAt, running - stalledRuns);
      updatedAt = now;
    }
  }

  /** Tasks of one length end in waves, so a round holds the same number of runs for each thread. */
  private boolean isRoundComplete() {
    boolean usable = isClimbing() ? !round.allFailed() : round.variance() <= MAX_VARIANCE;
    return round.runs() % chosen == 0
        && round.age(updatedAt) >= MIN_ROUND
        && (usable || round.runs() >= ENOUGH_RUNS);
  }

  private boolean isClimbing() {
    return step >= 1;
  }

  private void endRound() {
    stallAfter = Math.max(MIN_STALL, (long) (STALL_RUNS * round.threadTimePerRun()));
    measuredSinceStall = true;
    if (round.threads() < chosen * LIGHT_LOAD
        && (round.allFailed() || estimate.slowdown(round.cost()) < CLEARLY_SLOW)) {
      return; // a light load says nothing about the limit
    }
    failing = round.allFailed();
    if (failing) {
      step = MIN_STEP; // the estimate has learned nothing, and would double the limit again
      moveTo(chosen / 2.0); // they may all be timing out from overload
      return;
    }
    double variance = round.variance();
    // The logarithm of a noisy mean is too low, by half its variance.
    double cost = round.cost() + Math.min(variance, MAX_VARIANCE) / 2;
    double tenths = Math.min(MAX_TENTHS, (double) round.age(updatedAt) / 1e8);
    estimate.observe(round.threads(), cost, variance, tenths);
    best = estimate.quantile(0.5);
    step =
        best > chosen * (1 + step) ? Math.min(1, STEP_GROWTH * step) : Math.max(MIN_STEP, step / 4);
    int median = inRange(best);
    double highest = waitedInRound ? Math.ceil(Math.min(chosen, median) * (1 + step)) : chosen;
    double inUse = Math.min(chosen, round.threads() / LIGHT_LOAD);
    moveTo(Math.max(inUse * DEEPEST_CUT, Math.min(highest, nextTry(median))));
  }

  private double nextTry(int median) {
    rounds++;
    if (rounds % 2 != 0) {
      return median;
    }
    boolean check = rounds % CHECK_EVERY == 0;
    if (rounds % 4 == 0 && rounds % (3 * CHECK_EVERY) != 0) {
      return check ? max : estimate.quantile(HIGH);
    }
    double lowest = Math.min(median - 1, median * LOWEST_TRY);
    return check ? lowest : Math.max(lowest, estimate.quantile(LOW));
  }

  private void moveTo(double wanted) {
    int next = inRange(wanted);
    // The more run times vary, the longer it takes until long runs hold their share of the threads.
    runsToSkip = (int) Math.ceil(round.spread() * Math.abs(next - chosen));
    if (next < chosen || (next > chosen && !isClimbing())) {
      runsToSkip += Math.max(running - stalledRuns, next);
    }
    chosen = next;
    limit = inRange(chosen + stalledRuns);
  }

  private int inRange(double threads) {
    return (int) Math.max(min, Math.min(max, Math.round(threads)));
  }

  /** Returns a sentence that gives the limit and its reason. */
  public String explain() {
    String hung =
        stalled || stalledRuns == 0
            ? ""
            : " It includes " + stalledRuns + " for tasks that have not ended since a stall.";
    return "The limit is " + limit + ", because " + reason() + "." + hung;
  }

  private String reason() {
    if (stalled) {
      return "tasks were waiting and none of the running ones ended";
    } else if (failing) {
      return "every recent task failed or timed out";
    } else if (best == 0) {
      return "the pool has not yet been busy for long enough to find a better one";
    } else if (best > chosen * (1 + 3 * MIN_STEP) || best >= max) {
      return "more threads have so far completed more tasks; "
          + (limit == max ? "max-size allows no more" : "it rises while tasks wait");
    } else if (best < min) {
      return "core-size allows no less, though fewer threads would complete as many tasks";
    }
    return "about %d at once complete the most, and with more they only take longer or fail"
        .formatted(best);
  }
}
