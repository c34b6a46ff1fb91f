package io.github.executorguard;

/** Why a pool rejected, dropped or abandoned a task. */
public enum Reason {
  /** The pool had no part in the outcome. */
  NONE,
  /** Every thread was busy and the queue was full, or no thread could be started. */
  FULL,
  /** The pool already held as many caller threads as it may. */
  CALLER_LIMIT,
  /** The pool had room, but the task's key had used its share. */
  KEY_LIMIT,
  /** The caller would have had to wait or run the task, and it is an event-loop thread. */
  EVENT_LOOP,
  /** A newer task took its place in the queue. */
  EVICTED,
  /** Its timeout passed while it was queued. */
  EXPIRED,
  /** It had too little time left to finish. */
  SHED,
  /** Workers were waiting for each other's tasks, and none was left to run this one. */
  DEADLOCK,
  /** Its timeout passed while it was running. */
  TIMEOUT,
  /** The pool was closing. */
  SHUTDOWN
}
