package io.github.executorguard.internal.execution;

import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.context.ThreadState;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.FullHeap;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.TaskKind;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.metrics.TaskTimings;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.text.Text;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The worker's side of a pool: takes tasks, runs and times them, and completes their futures.
 * Whatever is thrown on the way, a task that was taken gets its outcome, and the worker goes on.
 */
public final class TaskRunner {
  final Dispatcher dispatcher;
  final TaskTimings timings;
  private final ThreadContext context;
  private final Consumer<Task> completeElsewhere;

  public TaskRunner(
      Dispatcher dispatcher,
      TaskTimings timings,
      ThreadContext context,
      Consumer<Task> completeElsewhere) {
    this.dispatcher = dispatcher;
    this.timings = timings;
    this.context = context;
    this.completeElsewhere = completeElsewhere;
  }

  /** The main loop of a worker's thread. */
  public void runWorker(Worker worker) {
    ThreadState empty = prepareThread(worker);
    try {
      while (!worker.isRemoved()) {
        Task task = worker.task();
        if (task != null) {
          run(worker, task, empty);
        } else {
          worker.clearInterrupt();
          if (dispatcher.take(worker) == null && !worker.isRemoved()) {
            worker.awaitSignal();
          }
        }
      }
    } finally {
      worker.detach();
      dispatcher.leave(worker);
    }
  }

  private ThreadState prepareThread(Worker worker) {
    while (true) {
      try {
        ThreadState empty = context.saveEmpty();
        empty.restore(); // the application's thread factory may have let it inherit a caller's
        // context
        worker.attach();
        return empty;
      } catch (OutOfMemoryError e) {
        FullHeap.pause();
      }
    }
  }

  /** Runs a task on the caller's thread, unless the pool has found room for it. */
  void runInCaller(Task task) {
    Worker caller = new Worker(dispatcher, true);
    ThreadState own = context.saveCaller();
    caller.attach();
    try {
      if (dispatcher.startOutsidePool(caller, task)) {
        try {
          run(caller, task, own);
        } finally {
          dispatcher.leave(caller);
        }
      }
    } finally {
      caller.detach();
    }
  }

  private void run(Worker worker, Task task, ThreadState before) {
    if (task instanceof SubmittedTask submitted) {
      runSubmitted(worker, submitted, before);
      return;
    }
    Task next = task;
    while (next != null) {
      next = runPlain(worker, (PlainTask) next, before);
    }
  }

  /** Returns the worker's next task, if it got one without the pool's lock. */
  private @Nullable Task runPlain(Worker worker, PlainTask task, ThreadState before) {
    recordStart(worker, task);
    OutcomeReason outcome = OutcomeReason.COMPLETED;
    try {
      task.run();
    } catch (Throwable e) {
      outcome = OutcomeReason.FAILED;
      reportFailure(worker, task, e);
    }
    restoreThread(worker, task, before);
    long now = recordEnd(worker, task);
    if (outcome == OutcomeReason.COMPLETED) {
      return dispatcher.complete(worker, task, now);
    }
    var _ = dispatcher.finish(worker, outcome, null, now); // it has no future
    return null;
  }

  private void runSubmitted(Worker worker, SubmittedTask task, ThreadState before) {
    recordStart(worker, task);
    boolean finished = task.runOn(worker);
    restoreThread(worker, task, before);
    if (!finished) {
      finish(worker, task, task.runOutcome(), task.runResult());
      if (task.hasStages() || task.kind() == TaskKind.BATCH_ITEM) {
        restoreThread(worker, task, before);
      }
    }
  }

  private void recordStart(Worker worker, Task task) {
    try {
      timings.recordStart(worker, task);
    } catch (OutOfMemoryError ignored) {
      // The task matters more than its timing.
    }
  }

  /** Returns the time of the run's end. */
  private long recordEnd(Worker worker, Task task) {
    long now = dispatcher.now();
    try {
      timings.recordEnd(worker, task, now - task.startedAt());
    } catch (OutOfMemoryError ignored) {
      // The outcome matters more than the timing.
    }
    return now;
  }

  /** Records the outcome, which frees the worker's slot, and then completes the future. */
  void finish(Worker worker, Task task, OutcomeReason outcome, @Nullable Object result) {
    long now = recordEnd(worker, task);
    if (!worker.isCaller()) {
      Thread.interrupted();
    }
    if (!dispatcher.finish(worker, outcome, result, now)) {
      return;
    }
    if (task.nextInBatch() == null) {
      task.completeFutureWithRetry();
      return;
    }
    // The items belong to different callers, so one's callback must not hold up another's future.
    for (Task item = task; item != null; item = item.nextInBatch()) {
      completeElsewhere.accept(item);
    }
  }

  private void restoreThread(Worker worker, Task task, ThreadState before) {
    try {
      if (!worker.isCaller()) {
        Thread.interrupted();
      }
      if (before.restore()) {
        onTransactionLeftOpen(worker, task);
      }
    } catch (Throwable ignored) {
      // Each step is repeated after the next task.
    }
  }

  /**
   * The thread is replaced too, since a transaction manager may keep more on it than Spring shows.
   */
  void onTransactionLeftOpen(Worker worker, Task task) {
    dispatcher.replace(worker);
    logTransactionLeftOpen(task);
  }

  void logTransactionLeftOpen(Task task) {
    PoolLog.error(
        "Task %s left a transaction open in pool '%s'. It was rolled back."
            .formatted(Text.oneLine(task.name()), dispatcher.profile().name()),
        null);
  }

  /** Logs a failure that no future shows. A handler that a thread factory set sees it too. */
  void reportFailure(Worker worker, Task task, Throwable failure) {
    try {
      PoolLog.error(
          "Task %s failed in pool '%s'"
              .formatted(Text.oneLine(task.name()), dispatcher.profile().name()),
          failure);
      Thread thread = Thread.currentThread();
      Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
      if (!task.hasFuture() && !worker.isCaller() && !(handler instanceof ThreadGroup)) {
        handler.uncaughtException(thread, failure);
      }
    } catch (Throwable ignored) {
      // The JVM too ignores what such a handler throws.
    }
  }
}
