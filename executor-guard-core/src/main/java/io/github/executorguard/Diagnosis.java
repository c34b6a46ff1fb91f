package io.github.executorguard;

/**
 * The state that a pool is in, judged by its last ten seconds.
 *
 * @param summary the state in words, with its evidence
 */
public record Diagnosis(State state, String summary) {

  /** From the best to the worst. Where several apply, a pool is in the worst. */
  public enum State {
    /** Work starts without waiting long. */
    HEALTHY,
    /** The queue rose, and has drained or soon will. */
    ABSORBING_BURST,
    /** The queue stands, though arrivals no longer outrun the threads. */
    BACKLOGGED,
    /** More work arrives than the pool can take. */
    SATURATED,
    /** Run time rose, so more threads would only move the queue. */
    SLOW_DOWNSTREAM,
    /** Errors rose, or most tasks fail. */
    FAILING_DOWNSTREAM,
    /** No worker has finished a task for far longer than tasks take. */
    STALLED
  }
}
