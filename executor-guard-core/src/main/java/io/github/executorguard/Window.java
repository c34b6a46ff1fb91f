package io.github.executorguard;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * What a pool did in each of its last sixty seconds. Events turn the pages, so there is no timer,
 * and a second in which nothing happened has no slice. The pool's lock guards it.
 */
final class Window {
  static final long SLICE = TimeUnit.SECONDS.toNanos(1);
  static final long LENGTH = 60 * SLICE;

  /**
   * One second, or what has passed of the current one. Never changed once made.
   *
   * @param start the clock at its beginning
   * @param counts the submissions and outcomes within it
   * @param waits how long the tasks that ended within it had waited
   * @param runs how long they ran
   */
  record Slice(
      long start,
      Counts counts,
      Histogram waits,
      Histogram runs,
      int peakActive,
      int peakQueued,
      int leastQueued,
      int lastQueued) {}

  private final Ledger ledger;
  private final Deque<Slice> past = new ArrayDeque<>();
  private long start;
  private Counts before = Counts.NONE;
  private Histogram waits = new Histogram();
  private Histogram runs = new Histogram();
  private int peakActive;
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

  List<Slice> slices(long now) {
    advance(now);
    List<Slice> slices = new ArrayList<>(past);
    slices.add(current());
    return slices;
  }

  private Slice current() {
    Histogram waitsSoFar = new Histogram();
    Histogram runsSoFar = new Histogram();
    waitsSoFar.add(waits);
    runsSoFar.add(runs);
    return new Slice(
        start,
        ledger.counts().minus(before),
        waitsSoFar,
        runsSoFar,
        peakActive,
        peakQueued,
        leastQueued,
        ledger.queued());
  }

  private void turn(long now) {
    past.addLast(current());
    start = now - (now - start) % SLICE;
    while (!past.isEmpty() && start - past.getFirst().start() >= LENGTH) {
      past.removeFirst();
    }
    before = ledger.counts();
    waits = new Histogram();
    runs = new Histogram();
    peakActive = ledger.active();
    peakQueued = ledger.queued();
    leastQueued = peakQueued;
  }
}
