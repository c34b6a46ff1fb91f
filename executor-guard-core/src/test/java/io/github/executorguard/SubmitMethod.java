package io.github.executorguard;

import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;

/** The ways of submitting a task, so that one scenario can run through them all. */
enum SubmitMethod {
  EXECUTE((pool, task) -> {
    pool.execute(task);
    return null;
  }),
  SUBMIT_RUNNABLE((pool, task) -> pool.submit(task)),
  SUBMIT_CALLABLE((pool, task) -> pool.submit(Executors.callable(task))),
  COMPLETABLE_RUNNABLE((pool, task) -> pool.submitCompletable(task)),
  COMPLETABLE_CALLABLE((pool, task) -> pool.submitCompletable(Executors.callable(task))),
  JDK_VIEW((pool, task) -> pool.getThreadPoolExecutor().submit(task, "result")),
  @SuppressWarnings("removal")
  LISTENABLE((pool, task) -> pool.submitListenable(task)),
  BATCHER(
      (pool, task) -> pool.<Runnable>batching(1, tasks -> tasks.forEach(Runnable::run)).add(task));

  @SuppressWarnings("ImmutableEnumChecker") // stateless lambdas
  private final BiFunction<GuardedExecutor, Runnable, Future<?>> submission;

  SubmitMethod(BiFunction<GuardedExecutor, Runnable, Future<?>> submission) {
    this.submission = submission;
  }

  /** Returns the task's future, or null if this way has none. */
  Future<?> submit(GuardedExecutor pool, Runnable task) {
    return submission.apply(pool, task);
  }
}
