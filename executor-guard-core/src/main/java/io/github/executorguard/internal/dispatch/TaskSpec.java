package io.github.executorguard.internal.dispatch;

/**
 * What is fixed about a task when it is submitted, and the same for most tasks of one name. They
 * share one of these, which keeps a waiting task small.
 *
 * @param timeout in nanoseconds, or {@link #NO_TIMEOUT}
 * @param drainRound the first round of a context's drain that waits for the task
 * @param generation how many tasks in a row, since the context began to close, each submitted the
 *     next up to this one
 * @param mayBeLoop whether it may be a loop that runs until its owner is stopped
 */
public record TaskSpec(
    Dispatcher dispatcher,
    TaskKind kind,
    String name,
    long timeout,
    int drainRound,
    int generation,
    boolean mayBeLoop) {
  public static final long NO_TIMEOUT = 0;
}
