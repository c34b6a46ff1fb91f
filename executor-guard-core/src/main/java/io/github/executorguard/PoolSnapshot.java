package io.github.executorguard;

import io.github.executorguard.internal.dispatch.HeldCallers;
import io.github.executorguard.internal.stats.CounterSnapshot;
import io.github.executorguard.internal.stats.PoolCounters;
import java.util.OptionalInt;

/** A pool's gauges and counts at one moment, as its meters would report them. Immutable. */
public final class PoolSnapshot {
  private final CounterSnapshot counts;
  private final int threads;
  private final int active;
  private final int queued;
  private final int heldCallers;
  private final OptionalInt callerLimit;

  PoolSnapshot(PoolCounters counters, HeldCallers callers) {
    this.counts = counters.snapshot();
    this.threads = counters.threads();
    this.active = counters.active();
    this.queued = counters.queued();
    this.heldCallers = callers.held();
    this.callerLimit = callers.limitInForce();
  }

  /** Returns the number of workers. */
  public int threads() {
    return threads;
  }

  /** Returns the number of workers that are running a task, abandoned ones included. */
  public int active() {
    return active;
  }

  /** Returns the number of tasks that wait for a busy worker. */
  public int queued() {
    return queued;
  }

  /** Returns the number of caller threads that the pool holds. */
  public int heldCallers() {
    return heldCallers;
  }

  /** Returns the limit on held callers that is in force, whether set or defaulted. */
  public OptionalInt maxHeldCallers() {
    return callerLimit;
  }

  /** Returns the number of tasks ever offered to the pool. */
  public long submitted() {
    return counts.submitted();
  }

  /** Returns the number of submissions that found the pool full, whatever then happened. */
  public long saturated() {
    return counts.saturated();
  }

  /** Returns the number of tasks that have no outcome yet. */
  public long unfinished() {
    return counts.unfinished();
  }

  /** Returns the number of tasks with this outcome. */
  public long count(Outcome outcome) {
    return counts.sum(pair -> pair.outcome() == outcome);
  }

  /** Returns the number of tasks with this outcome for this reason. */
  public long count(Outcome outcome, Reason reason) {
    return counts.sum(pair -> pair.outcome() == outcome && pair.reason() == reason);
  }

  @Override
  public String toString() {
    return "%d threads, %d active, %d queued, %d held callers, %d submitted, %d unfinished"
        .formatted(threads, active, queued, heldCallers, submitted(), unfinished());
  }
}
