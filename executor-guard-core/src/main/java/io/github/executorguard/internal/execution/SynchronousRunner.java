package io.github.executorguard.internal.execution;

import io.github.executorguard.internal.context.CallerThread;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.context.ThreadState;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs each task during its submitting call, for an application's tests. The dispatcher only counts
 * the task when it has ended, so none of the pool's limits, timeouts or orders apply to it.
 */
final class SynchronousRunner {
  private static final ThreadLocal<@Nullable SubmittedTask> CURRENT = new ThreadLocal<>();

  private final TaskRunner runner;
  private final Dispatcher dispatcher;
  private final ThreadContext context;
  private final ThreadFactory threads;

  SynchronousRunner(TaskRunner runner, ThreadContext context, ThreadFactory threads) {
    this.runner = runner;
    this.dispatcher = runner.dispatcher;
    this.context = context;
    this.threads = threads;
  }

  /** Returns the innermost task that this thread is running for a synchronous pool. */
  static @Nullable SubmittedTask currentTask() {
    return CURRENT.get();
  }

  /**
   * A task joins its caller's open transaction. In one that has ended its writes would be lost, so
   * it gets a thread of its own while the caller waits.
   */
  void run(SubmittedTask task) {
    if (!CallerThread.isInTransaction() || CallerThread.isInOpenTransaction()) {
      runHere(task, true);
      return;
    }
    CompletableFuture.runAsync(() -> runHere(task, false), job -> threads.newThread(job).start())
        .completeOnTimeout(null, CallerPolicy.MAX_HOLD_IN_TRANSACTION, TimeUnit.NANOSECONDS)
        .join();
  }

  private void runHere(SubmittedTask task, boolean isCaller) {
    // It is not attached to the thread, so the task leaves its outcome to this method.
    Worker worker = new Worker(dispatcher, isCaller);
    ThreadState before = context.saveCaller();
    SubmittedTask outer = CURRENT.get();
    CURRENT.set(task);
    try {
      task.runOn(worker);
    } finally {
      CURRENT.set(outer);
      if (before.restore()) {
        runner.logTransactionLeftOpen(task);
      }
    }
    runner.timings.recordSynchronous(worker, task, dispatcher.now() - task.submittedAt());
    OutcomeReason outcome = task.runOutcome();
    dispatcher.refuse(task, outcome);
    task.completeFutureFromRun();
  }
}
