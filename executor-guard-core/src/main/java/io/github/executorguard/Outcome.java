package io.github.executorguard;

/** How a task ended. Every task has exactly one outcome. */
public enum Outcome {
  /** It returned. */
  COMPLETED,
  /** It threw. */
  FAILED,
  /** Its caller cancelled it. */
  CANCELLED,
  /** The submitting call threw. */
  REJECTED,
  /** The submitting call returned, and the task never started. */
  DROPPED,
  /** It started, and the pool gave up on it. */
  ABANDONED
}
