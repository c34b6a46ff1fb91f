package io.github.executorguard;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * What a pool did in each of its last sixty seconds. Events and readers turn the pages, so there is
 * no timer; the seconds in which nothing happened are filled in then. The pool's lock guards it.
 */
final class Window {
  static final long SLICE = TimeUnit.SECONDS.toNanos(1);
  static final int SLICES = 60;

  /**
   * One second, or what has passed of the current one. Never changed once made.
   *
   * @param nanos how much of the second has passed
   * @param counts the submissions and outcomes within it
   * @param waits how long the tasks that ended within it had waited
   * @param runs how long they ran
   * @param joined how many of them ran in a batch behind its first item
   * @param stillSeconds for how many whole seconds, by its end, the same tasks had held the workers
   * @param usual what was known of the pool's tasks when it began
   */
  record Slice(
      long nanos,
      Counts counts,
      Histogram waits,
      Histogram runs,
      long joined,
      int firstQueued,
      int peakQueued,
      int leastQueued,
      int peakActive,
      long stillSeconds,
      Baseline usual) {}

  private final Ledger ledger;
  private final Deque<Slice> past = new ArrayDeque<>();
  private final BaselineLearner learner = new BaselineLearner();
  private long start;
  private Counts before = Counts.NONE;
  private long stillSeconds;
  private Histogram waits = new Histogram();
  private Histogram runs = new Histogram();
  private long joined;
  private long onCallers;
  private int firstActive;
  private int peakActive;
  private int firstQueued;
  private int peakQueued;
  private int leastQueued;

  Window(Ledger ledger, long now) {
    this.ledger = ledger;
    this.start = now;
  }

  /** Called before an event is counted. */
  void advance(long now) {
    if (now - start >= SLICE) {
      turn(now);
    }
  }

  void ran(long waitNanos, long runNanos) {
    waits.record(waitNanos);
    runs.record(runNanos);
  }

  /** Notes that the task that just ran shared its run with the one before it. */
  void joinedBatch() {
    joined++;
  }

  /** Notes that the run that just ended was on a caller's thread, and so freed no worker. */
  void ranOnCaller() {
    onCallers++;
  }

  void observe(int active, int queued) {
    if (active > peakActive) {
      peakActive = active;
    }
    if (queued > peakQueued) {
      peakQueued = queued;
    }
    if (queued < leastQueued) {
      leastQueued = queued;
    }
  }

  /** Returns consecutive seconds, oldest first. The last is the current one. */
  List<Slice> slices(long now) {
    advance(now);
    List<Slice> slices = new ArrayList<>(past);
    slices.add(current(Math.max(0, now - start)));
    return slices;
  }

  private Slice current(long nanos) {
    Histogram waitsSoFar = new Histogram();
    Histogram runsSoFar = new Histogram();
    waitsSoFar.add(waits);
    runsSoFar.add(runs);
    boolean still =
        firstActive > 0 && peakActive == firstActive && runs.count() == joined + onCallers;
    return new Slice(
        nanos,
        ledger.counts().minus(before),
        waitsSoFar,
        runsSoFar,
        joined,
        firstQueued,
        peakQueued,
        leastQueued,
        peakActive,
        still ? stillSeconds + nanos / SLICE : 0,
        learner.usual());
  }

  private void turn(long now) {
    long seconds = (now - start) / SLICE;
    close();
    start += seconds * SLICE;
    if (seconds > 1) {
      // The rest were all alike, however many there were.
      Slice quiet = current(SLICE);
      for (long i = Math.min(seconds - 1, SLICES); i > 0; i--) {
        keep(quiet);
      }
      stillSeconds += firstActive > 0 ? seconds - 1 : 0;
    }
  }

  private void close() {
    Slice ended = current(SLICE);
    keep(ended);
    learner.learn(new Span(List.of(ended)), start + SLICE);
    stillSeconds = ended.stillSeconds();
    before = ledger.counts();
    waits = new Histogram();
    runs = new Histogram();
    joined = 0;
    onCallers = 0;
    firstActive = ledger.active();
    peakActive = firstActive;
    firstQueued = ledger.queued();
    peakQueued = firstQueued;
    leastQueued = firstQueued;
  }

  private void keep(Slice slice) {
    if (past.size() == SLICES) {
      past.removeFirst();
    }
    past.addLast(slice);
  }
}
