package io.github.executorguard.internal.dispatch;

/** Creates tasks for tests that drive the dispatcher, or a part of it, without threads. */
public final class TestTasks {
  private TestTasks() {}

  /** Returns a task of no pool. */
  public static Task task(long submittedAt, long timeout) {
    return task(null, TaskKind.SUBMITTED, "body", "name", submittedAt, timeout);
  }

  static Task task(
      Dispatcher pool, TaskKind kind, Object body, String name, long submittedAt, long timeout) {
    return new DetailedTask(
        new TaskSpec(pool, kind, name, timeout, 0, 0, false), body, submittedAt);
  }
}
