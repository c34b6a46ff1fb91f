package io.github.executorguard.internal.stats;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * What a pool did in each of its last sixty seconds. Not thread-safe: the pool's lock guards it.
 *
 * <p>The current second advances when a task is recorded or the stats are read; there is no timer.
 * Seconds in which nothing happened are filled in then.
 */
public final class RollingStats {
  public static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  static final int SECONDS_KEPT = 60;

  /** Receives each second that ended, and the time at which it did. */
  public interface Listener {
    void onSecondEnd(SecondStats second, long endedAt);
  }

  private final PoolCounters counters;
  private final Deque<SecondStats> past = new ArrayDeque<>(SECONDS_KEPT + 1);
  private final Listener listener;
  private long start;
  private CounterSnapshot before = CounterSnapshot.NONE;
  private long secondsWithoutProgress;
  private Histogram waits = new Histogram();
  private Histogram runs = new Histogram();
  private long joined;
  private long onCallers;
  private int firstActive;
  private int peakActive;
  private int firstQueued;
  private int peakQueued;
  private int minQueued;

  public RollingStats(PoolCounters counters, long now, Listener listener) {
    this.listener = listener;
    this.counters = counters;
    this.start = now;
  }

  /** Starts a new second if one is due. Call it before counting an event. */
  public void advance(long now) {
    if (now - start >= SECOND) {
      try {
        rollOver(now);
      } catch (OutOfMemoryError ignored) {
        // The current second goes on, and the next event tries again.
      }
    }
  }

  public void recordRun(long waitNanos, long runNanos) {
    waits.record(waitNanos);
    runs.record(runNanos);
  }

  /** Notes that the task that just ran shared its run with the one before it. */
  public void recordJoinedBatch() {
    joined++;
  }

  /** Notes that the run that just ended was on a caller's thread, and so freed no worker. */
  public void recordRunOnCaller() {
    onCallers++;
  }

  public void recordGauges(int active, int queued) {
    if (active > peakActive) {
      peakActive = active;
    }
    if (queued > peakQueued) {
      peakQueued = queued;
    }
    if (queued < minQueued) {
      minQueued = queued;
    }
  }

  /** Returns consecutive seconds, oldest first. The last is the current one. */
  public List<SecondStats> lastMinute(long now) {
    advance(now);
    List<SecondStats> lastMinute = new ArrayList<>(past);
    lastMinute.add(current(Math.max(0, now - start)));
    return lastMinute;
  }

  private SecondStats current(long nanos) {
    Histogram waitsSoFar = new Histogram();
    Histogram runsSoFar = new Histogram();
    waitsSoFar.add(waits);
    runsSoFar.add(runs);
    boolean noProgress =
        firstActive > 0 && peakActive == firstActive && runs.count() == joined + onCallers;
    return new SecondStats(
        nanos,
        counters.snapshot().minus(before),
        waitsSoFar,
        runsSoFar,
        joined,
        firstQueued,
        peakQueued,
        minQueued,
        peakActive,
        noProgress ? secondsWithoutProgress + nanos / SECOND : 0);
  }

  private void rollOver(long now) {
    long seconds = (now - start) / SECOND;
    endSecond();
    start += seconds * SECOND;
    if (seconds > 1) {
      // Nothing happened in the remaining seconds, so they are all alike.
      SecondStats quiet = current(SECOND);
      for (long i = Math.min(seconds - 1, SECONDS_KEPT); i > 0; i--) {
        keep(quiet);
      }
      secondsWithoutProgress += firstActive > 0 ? seconds - 1 : 0;
    }
  }

  private void endSecond() {
    SecondStats ended = current(SECOND);
    CounterSnapshot counts = counters.snapshot();
    Histogram nextWaits = new Histogram();
    Histogram nextRuns = new Histogram();
    listener.onSecondEnd(ended, start + SECOND);
    // Nothing below needs memory.
    keep(ended);
    secondsWithoutProgress = ended.secondsWithoutProgress();
    before = counts;
    waits = nextWaits;
    runs = nextRuns;
    joined = 0;
    onCallers = 0;
    firstActive = counters.active();
    peakActive = firstActive;
    firstQueued = counters.queued();
    peakQueued = firstQueued;
    minQueued = firstQueued;
  }

  private void keep(SecondStats second) {
    if (past.size() == SECONDS_KEPT) {
      past.removeFirst();
    }
    past.addLast(second);
  }
}
