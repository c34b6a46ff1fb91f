package io.github.executorguard.internal.stats;

import io.github.executorguard.Outcome;
import io.github.executorguard.Reason;
import io.github.executorguard.internal.text.Text;
import java.util.List;

/** The pairs of outcome and reason that can occur. Each has one counter. */
public enum OutcomeReason {
  COMPLETED(Outcome.COMPLETED, Reason.NONE),
  FAILED(Outcome.FAILED, Reason.NONE),
  CANCELLED(Outcome.CANCELLED, Reason.NONE),
  REJECTED_FULL(Outcome.REJECTED, Reason.FULL),
  REJECTED_CALLER_LIMIT(Outcome.REJECTED, Reason.CALLER_LIMIT),
  REJECTED_KEY_LIMIT(Outcome.REJECTED, Reason.KEY_LIMIT),
  REJECTED_EVENT_LOOP(Outcome.REJECTED, Reason.EVENT_LOOP),

  REJECTED_SHUTDOWN(Outcome.REJECTED, Reason.SHUTDOWN),
  DROPPED_FULL(Outcome.DROPPED, Reason.FULL),
  DROPPED_KEY_LIMIT(Outcome.DROPPED, Reason.KEY_LIMIT),
  EVICTED(Outcome.DROPPED, Reason.EVICTED),
  EXPIRED(Outcome.DROPPED, Reason.EXPIRED),
  SHED(Outcome.DROPPED, Reason.SHED),
  DEADLOCKED(Outcome.DROPPED, Reason.DEADLOCK),
  DROPPED_SHUTDOWN(Outcome.DROPPED, Reason.SHUTDOWN),
  TIMED_OUT(Outcome.ABANDONED, Reason.TIMEOUT),
  ABANDONED_SHUTDOWN(Outcome.ABANDONED, Reason.SHUTDOWN);

  public static final List<OutcomeReason> ALL = List.of(values());

  private final Outcome outcome;
  private final Reason reason;

  OutcomeReason(Outcome outcome, Reason reason) {
    this.outcome = outcome;
    this.reason = reason;
  }

  public Outcome outcome() {
    return outcome;
  }

  public Reason reason() {
    return reason;
  }

  /** Whether the pool, and not the task or its caller, decided the outcome. */
  public boolean isLoss() {
    return reason != Reason.NONE;
  }

  public boolean neverStarted() {
    return outcome == Outcome.REJECTED || outcome == Outcome.DROPPED;
  }

  @Override
  public String toString() {
    return Text.of(outcome) + (isLoss() ? " (" + Text.of(reason) + ")" : "");
  }
}
