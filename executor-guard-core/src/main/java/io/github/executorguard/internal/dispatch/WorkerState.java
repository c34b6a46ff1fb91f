package io.github.executorguard.internal.dispatch;

/** What a worker is doing. */
enum WorkerState {
  /** Started or woken, and on its way to the queue. */
  WAKING,
  /** Waiting to be woken. */
  IDLE,
  /** Running a task, or the callbacks of the last one. */
  WORKING,
  /** The alarm found it in its last task's callbacks. */
  IN_CALLBACK,
  /** The alarm found it there twice in a row, so it no longer counts as free. */
  STUCK_IN_CALLBACK,
  /** No longer part of the pool. */
  REMOVED
}
