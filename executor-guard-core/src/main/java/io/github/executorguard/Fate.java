package io.github.executorguard;

/** The pairs of outcome and reason that can occur. Each has one counter. */
enum Fate {
  COMPLETED(Outcome.COMPLETED, Reason.NONE),
  FAILED(Outcome.FAILED, Reason.NONE),
  CANCELLED(Outcome.CANCELLED, Reason.NONE),
  REJECTED_FULL(Outcome.REJECTED, Reason.FULL),
  REJECTED_CALLER_LIMIT(Outcome.REJECTED, Reason.CALLER_LIMIT),
  REJECTED_EVENT_LOOP(Outcome.REJECTED, Reason.EVENT_LOOP),
  REJECTED_SHED(Outcome.REJECTED, Reason.SHED),
  REJECTED_SHUTDOWN(Outcome.REJECTED, Reason.SHUTDOWN),
  DROPPED_FULL(Outcome.DROPPED, Reason.FULL),
  EVICTED(Outcome.DROPPED, Reason.EVICTED),
  EXPIRED(Outcome.DROPPED, Reason.EXPIRED),
  SHED(Outcome.DROPPED, Reason.SHED),
  DEADLOCKED(Outcome.DROPPED, Reason.DEADLOCK),
  DROPPED_SHUTDOWN(Outcome.DROPPED, Reason.SHUTDOWN),
  TIMED_OUT(Outcome.ABANDONED, Reason.TIMEOUT),
  ABANDONED_SHUTDOWN(Outcome.ABANDONED, Reason.SHUTDOWN);

  final Outcome outcome;
  final Reason reason;

  Fate(Outcome outcome, Reason reason) {
    this.outcome = outcome;
    this.reason = reason;
  }

  /** Whether the pool, and not the task or its caller, decided the outcome. */
  boolean isLoss() {
    return reason != Reason.NONE;
  }

  boolean neverStarted() {
    return outcome == Outcome.REJECTED || outcome == Outcome.DROPPED;
  }

  @Override
  public String toString() {
    return Text.of(outcome) + (isLoss() ? " (" + Text.of(reason) + ")" : "");
  }
}
