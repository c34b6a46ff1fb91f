package io.github.executorguard.internal.limit;

import org.jspecify.annotations.Nullable;

/**
 * Decides how many tasks a pool runs at once: the fewest that complete the most.
 *
 * <p>It lets enough runs start to fill a {@link Round}, waits until most of them have ended, and
 * moves towards the limit that the {@link CapacityEstimate} then expects to lose least. It rises
 * only if tasks waited for it. Every other round tries a lower or a higher limit, since only that
 * shows the cost without contention, or spare capacity. The surer the estimate, the closer the try.
 *
 * <p>If tasks wait and none ends for long, the limit doubles, again and again: the running tasks
 * may hang, or wait for the queued ones. Once tasks end again, those that still hang get a thread
 * each on top of the chosen limit.
 *
 * <p>If too many tasks in a row fail quickly, the limit drops to those that still run, until the
 * round ends.
 *
 * <p>Times are in nanoseconds. The constants were chosen by simulation. Only the constructor,
 * {@link #setRange} and {@link #explain} need memory. Not thread-safe.
 */
public final class AdaptiveLimit {
  /** Long against the scheduler's noise, and against the work of updating the estimate. */
  private static final double MIN_ROUND = 120e6;

  /** A round has this many runs for each unit of their variance, so its cost is known to 20%. */
  private static final double RUNS = 25;

  /** But no more than this many for each thread, or a limit that is too low would last long. */
  private static final double WAVES = 3;

  /** While the limit climbs, rounds are this much shorter: a step too many is easy to see. */
  private static final double CLIMBING_ROUND = 0.25;

  /** A round is judged no sooner than this many long run times after it began. */
  private static final double MIN_WAIT = 0.9;

  /** And no later than this many after it was full, so that an overload is soon left. */
  private static final double MAX_WAIT = 1.5;

  /** Nor later than when this many other runs have ended for each thread: its own may never end. */
  private static final double MAX_WAIT_RUNS = 12;

  /** The first round gets fewer, since the pool may be far too small. */
  private static final double FIRST_WAIT_RUNS = 2;

  /** The limit climbs while the best one is more than this many times as high. */
  private static final double AHEAD = 1.3;

  /** A step up, as a share, is at most this times the square root of the room to the maximum. */
  private static final double BOLDNESS = 0.17;

  /** But it may always be this large. */
  private static final double SMALL_STEP = 0.33;

  /** And never larger than this, since the maximum may be far above the knee. */
  private static final double LARGEST_STEP = 3;

  /** A try may lose this share of what the estimate's doubt already costs. */
  private static final double TRY = 0.3;

  /** In turn, each pair of tries may lose this much more: a sure estimate may be wrong or old. */
  private static final double[] CHECKS = {0, 0.06, 0, 0.12};

  /** One round, which may be an outlier, leaves at least this share of the threads in use. */
  private static final double DEEPEST_CUT = 0.72;

  /** With more doubt than this, the best limit is a guess. It is not shown or used in a drain. */
  private static final double UNSURE = 0.3;

  /** A silence is a stall after this many run times. Overload can slow tasks nearly so. */
  private static final double STALL_RUNS = 40;

  /** And never before this, so that a pause of the JVM or the network is not one. */
  private static final long MIN_STALL = 300_000_000;

  /** A drain with time for this many runs can afford the climb, which is safer than a jump. */
  private static final double CLIMB_RUNS = 15;

  /** Fewer failures in a row than this never hold the limit back. */
  private static final int FEW_FAILURES = 4;

  /** A drain aims to use this share of its time, since the last tasks must also end within it. */
  private static final double HURRY = 0.33;

  private final CapacityEstimate estimate;
  private int min = 1;
  private int max = 1;
  private int limit;

  /** The limit without what stalls have added to it. */
  private int chosen;

  /** The estimate's best limit, or 0 before the first measurement. */
  private double best;

  private boolean climbing = true;
  private long decisions;
  private boolean failing;
  private int failuresInRow;

  /** The most that may run until the round ends, since more have begun to fail. */
  private int ceiling = Integer.MAX_VALUE;

  /** The full round that the next decision waits for. */
  private @Nullable Round awaited;

  private long awaitedSince;
  private int endedSinceAwaited;

  /** Whether no task has ended since the latest stall. */
  private boolean stalled;

  /** The runs that were under way when the latest stall ended, and still are. */
  private int stalledRuns;

  private long stallEndedAt;
  private long stallAfter = MIN_STALL;
  private boolean measuredSinceStall;
  private long progressAt;

  /** Threads read the clock before they take the pool's lock, so times may come out of order. */
  private long latestTime;

  private long deadline;
  private int running;
  private boolean waiting;
  private boolean waitedForLimit;

  /** Starts at this limit, once {@link #setRange} has been called. */
  public AdaptiveLimit(int initial, long now) {
    chosen = initial;
    latestTime = now;
    deadline = now;
    estimate = new CapacityEstimate(now + 1); // earlier runs are not measured
  }

  /** Sets the lowest and highest limit. */
  public void setRange(int min, int max) {
    estimate.setMax(max);
    this.min = min;
    this.max = max;
    chosen = inRange(chosen);
    limit = inRange(Math.max(limit, chosen + stalledRuns));
  }

  public int limit() {
    return limit;
  }

  /** Takes note of the start of a task or a batch, with which this many now run. */
  public void onRunStart(long startedAt, int runningNow) {
    advance(startedAt);
    running = runningNow;
    estimate.roundOf(startedAt).onStart(startedAt, Math.max(1, running - stalledRuns));
  }

  /** Takes note of the end of a task or a batch, of which this many tasks succeeded. */
  public void onRunEnd(long startedAt, long now, int successes) {
    advance(now);
    progressAt = latestTime;
    endedSinceAwaited++;
    estimate.roundOf(startedAt).onEnd(startedAt, now, successes);
    if (stalledRuns > 0 && startedAt - stallEndedAt < 0) {
      stalledRuns--;
    }
    if (stalled) {
      // A single stall was the downstream's. If it comes back at once, the threads were needed.
      chosen = measuredSinceStall ? chosen : limit;
      stalledRuns = measuredSinceStall ? running - 1 : 0;
      stallEndedAt = now;
      stalled = false;
      measuredSinceStall = false;
    }
    failuresInRow = successes > 0 ? 0 : failuresInRow + 1;
    if (failuresInRow >= FEW_FAILURES
        && now - startedAt < estimate.meanRunTime() / 2
        && estimate.isTooManyFailures(failuresInRow)) {
      ceiling = Math.min(ceiling, running - 1); // one thread too many can fail a whole queue
      estimate.roundOf(startedAt).onHeldBack();
    }
    applyChosen();
  }

  private void applyChosen() {
    limit = inRange(Math.min(chosen + stalledRuns, ceiling));
  }

  /** Takes note of the tasks that run, and of those that could start if the limit allowed. */
  public void update(long now, int runningNow, int waitingNow) {
    advance(now);
    running = runningNow;
    stalledRuns = Math.min(stalledRuns, running); // a replaced worker no longer counts as running
    if (awaited == null && isFull(estimate.current(), now)) {
      awaited = estimate.current();
      awaitedSince = now;
      endedSinceAwaited = 0;
      openRound();
    }
    if (!waiting) {
      progressAt = now;
    } else if (now - progressAt >= stallAfter) {
      progressAt = now;
      if (running >= limit && limit < max) {
        limit = inRange(Math.max(2.0 * limit, running + chosen));
        stallAfter *= 2;
        stalled = true;
        openRound();
      }
    }
    waiting = waitingNow > 0;
    waitedForLimit |= waiting && running >= limit;
    if (awaited != null && !stalled && isReady(awaited, now)) {
      decide(awaited, now);
      awaited = null;
      waitedForLimit = false;
      measuredSinceStall = true;
    }
    double left = (double) (deadline - now);
    double runTime = Math.max(estimate.meanRunTime(), stalled ? (double) stallAfter : 0);
    if (left > 0 && left < CLIMB_RUNS * runTime) {
      raiseTo(Math.min(waitingNow * runTime / (HURRY * left), isUnsure() ? max : best));
    }
  }

  /** Returns when {@link #update} is due, if tasks wait and nothing else happens. */
  public long nextUpdate() {
    return latestTime + Math.min(progressAt + stallAfter - latestTime, maxWait());
  }

  /** Lets one task more start than now run, because they cannot end without it. */
  public void raiseAbove(int runningNow) {
    ceiling = Integer.MAX_VALUE;
    raiseTo(runningNow + 1 - stalledRuns);
  }

  /** With too little time to climb, rises as far as the waiting tasks need, up to a known knee. */
  public void finishBy(long deadline) {
    this.deadline = deadline;
  }

  private boolean isUnsure() {
    return best == 0 || estimate.doubt() > UNSURE;
  }

  private void raiseTo(double threads) {
    int before = limit;
    moveTo(Math.max(chosen, threads));
    limit = Math.max(before, limit); // it may have been doubled by a stall
  }

  private void advance(long now) {
    latestTime = now - latestTime > 0 ? now : latestTime;
  }

  private void openRound() {
    estimate.openRound(latestTime + 1);
    ceiling = Integer.MAX_VALUE;
    limit = Math.max(limit, inRange(chosen + stalledRuns));
    awaited = awaited == estimate.current() ? null : awaited; // so old that it has been reused
  }

  private boolean isFull(Round round, long now) {
    double size = climbing ? CLIMBING_ROUND : 1;
    double runs =
        Math.max(size * Math.min(RUNS * estimate.runVariance(), WAVES * chosen), chosen / 2.0);
    return round.started() > 0
        && round.age(now) >= size * MIN_ROUND
        && (round.started() >= runs
            || limit < chosen
            || (round.age(now) >= maxWait() && !round.hasMostlyEnded()));
  }

  private boolean isReady(Round round, long now) {
    double otherRuns = (best == 0 ? FIRST_WAIT_RUNS : MAX_WAIT_RUNS) * limit;
    return (round.hasMostlyEnded() && round.age(now) >= MIN_WAIT * estimate.longRunTime())
        || now - awaitedSince >= maxWait()
        || (endedSinceAwaited >= otherRuns && now - awaitedSince >= MIN_ROUND);
  }

  private long maxWait() {
    return best == 0
        ? Long.MAX_VALUE
        : (long) Math.max(MIN_ROUND, MAX_WAIT * estimate.longRunTime());
  }

  private void decide(Round round, long now) {
    failing =
        round.succeeded() == 0
            && round.hasMostlyEnded()
            && estimate.isTooManyFailures(round.started());
    if (failing) {
      moveTo(chosen / 2.0); // they may all be timing out from overload
      return;
    }
    estimate.update(round, now);
    best = estimate.best();
    climbing = best > AHEAD * chosen;
    decisions++;
    stallAfter = Math.max(MIN_STALL, (long) (STALL_RUNS * estimate.meanRunTime()));
    double wanted = wanted();
    if (waitedForLimit) {
      double step =
          Math.clamp(BOLDNESS * Math.sqrt((double) max / chosen), SMALL_STEP, LARGEST_STEP);
      wanted = Math.min(wanted, Math.ceil(chosen * (1 + step)));
    } else if (round.hasFixedCallers() && Long.bitCount(decisions) == 1) {
      // The callers may be past the knee, and only a cut shows that. It becomes ever rarer.
      wanted = 0;
    } else if (wanted >= round.threads()) {
      return; // the limit holds nothing back, and a light load is no reason to move it
    }
    moveTo(Math.max(wanted, DEEPEST_CUT * Math.min(chosen, round.threads())));
  }

  /** Returns the best limit, or one to try. */
  private double wanted() {
    if (climbing || decisions % 2 == 1) {
      return best;
    }
    int pair = (int) (decisions / 4 % CHECKS.length);
    double stake = TRY * estimate.doubt() + CHECKS[pair];
    double least = pair == CHECKS.length - 1 ? Math.rint(best) + 1 : 0; // even from 1 to 2
    return decisions % 4 == 0
        ? estimate.lowestWithin(stake)
        : Math.max(least, estimate.highestWithin(stake));
  }

  private void moveTo(double wanted) {
    if (inRange(wanted) != chosen) {
      estimate.current().onLimitChange((double) inRange(wanted) / chosen);
      chosen = inRange(wanted);
      openRound();
    }
    applyChosen();
  }

  private int inRange(double threads) {
    return Math.clamp(Math.round(threads), min, max);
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
    long rounded = Math.round(best);
    if (stalled) {
      return "tasks were waiting and none of the running ones ended";
    } else if (failing) {
      return "every recent task failed or timed out";
    } else if (limit < chosen) {
      return "several tasks in a row have just failed";
    } else if (isUnsure()) {
      return "the pool has not yet been busy for long enough to find a better one";
    } else if (rounded > 1.5 * chosen || rounded >= max) {
      return "more threads have so far completed more tasks; "
          + (limit == max ? "max-size allows no more" : "it rises while tasks wait");
    } else if (rounded < min) {
      return "core-size allows no less, though fewer threads would complete as many tasks";
    }
    return "about %d at once complete the most, and with more they only take longer or fail"
        .formatted(rounded);
  }
}
