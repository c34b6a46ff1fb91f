package io.github.executorguard.internal.dispatch;

/** What the pool may do with a task. That depends on whether it can tell the task's owner. */
public enum TaskKind {
  /** Its owner has the pool's future. */
  SUBMITTED(true, true),
  /** An item of a batcher. Its owner has the pool's future. */
  BATCH_ITEM(true, true),
  /** A future that the pool did not create, but can cancel. */
  FOREIGN_FUTURE(true, true),
  /** Its caller waits for it, and learns of a refusal by an exception. */
  AWAITED(false, true),
  /** Its caller is never held, and learns of a refusal by an exception. */
  NON_BLOCKING(false, true),
  /** An attempt at a durable call. As a non-blocking task, but it has no caller. */
  STORED_CALL(false, true),
  /** The application's own runnable. Only a dropping policy, which the user chose, discards it. */
  FIRE_AND_FORGET(true, false),
  /**
   * Someone may wait for it, and the pool cannot tell them. It runs, or the submitting call throws.
   */
  MUST_RUN(false, false);

  /** Whether a dropping policy may return normally from the call that submits it. */
  final boolean mayDropOnArrival;

  /** Whether its timeout counts from its submission. Otherwise it counts from its start. */
  final boolean expiresInQueue;

  TaskKind(boolean mayDropOnArrival, boolean expiresInQueue) {
    this.mayDropOnArrival = mayDropOnArrival;
    this.expiresInQueue = expiresInQueue;
  }

  boolean mayHoldCaller() {
    return this != NON_BLOCKING && this != STORED_CALL;
  }
}
