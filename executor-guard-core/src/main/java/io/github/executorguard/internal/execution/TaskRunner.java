package io.github.executorguard.internal.execution;

import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.Task.Kind;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.metrics.TaskTimings;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.text.Text;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** The worker's side of a pool: takes tasks, runs and times them, and completes their futures. */
public final class TaskRunner {
  private final Dispatcher dispatcher;
  private final TaskTimings timings;

  public TaskRunner(Dispatcher dispatcher, TaskTimings timings) {
    this.dispatcher = dispatcher;
    this.timings = timings;
  }

  /** The main loop of a worker's thread. */
  public void runWorker(Worker worker) {
    worker.attach();
    try {
      while (!worker.isRemoved()) {
        Task task = worker.task();
        if (task != null) {
          run(worker, task);
        } else {
          worker.clearInterrupt();
          if (dispatcher.take(worker) == null && !worker.isRemoved()) {
            worker.awaitSignal();
          }
        }
      }
    } catch (Throwable error) {
      // Only an error of the JVM, such as running out of memory, gets this far.
      Task task = worker.task();
      if (task != null) {
        finish(worker, task, OutcomeReason.FAILED, error, dispatcher.now());
      }
      throw error;
    } finally {
      worker.detach();
      dispatcher.leave(worker);
    }
  }

  /** Runs a task on the caller's thread, unless the pool has found room for it. */
  void runInCaller(Task task) {
    Worker caller = new Worker(dispatcher, true);
    ThreadContext.Saved own = ThreadContext.save();
    if (dispatcher.startOnCaller(caller, task)) {
      caller.attach();
      try {
        run(caller, task);
      } finally {
        caller.detach();
        own.restore();
      }
    }
  }

  private void run(Worker worker, Task task) {
    timings.recordStart(task, worker.startedAt());
    OutcomeReason outcome = OutcomeReason.COMPLETED;
    Object result;
    try {
      result = task.run();
      if (task.kind() == Kind.FOREIGN_FUTURE) {
        outcome = outcomeOf((Future<?>) task.body());
      }
    } catch (Throwable failure) {
      outcome = OutcomeReason.FAILED;
      result = failure;
      logIfUnseen(task, failure);
    }
    Throwable asyncFailure = worker.takeAsyncFailure();
    if (asyncFailure != null && outcome == OutcomeReason.COMPLETED) {
      outcome = OutcomeReason.FAILED;
      result = asyncFailure;
    }
    long now = dispatcher.now();
    timings.recordEnd(task, now - worker.startedAt(), !worker.isCaller());
    resetThread(worker);
    finish(worker, task, outcome, result, now);
  }

  /** A future that the pool did not create catches what its task throws, so it must be asked. */
  private static OutcomeReason outcomeOf(Future<?> foreign) {
    try {
      if (foreign.isDone()) {
        foreign.get();
      }
      return OutcomeReason.COMPLETED;
    } catch (CancellationException e) {
      return OutcomeReason.CANCELLED;
    } catch (ExecutionException | InterruptedException e) {
      return OutcomeReason.FAILED;
    }
  }

  private void finish(
      Worker worker, Task task, OutcomeReason outcome, @Nullable Object result, long now) {
    if (dispatcher.finish(worker, outcome, result, now)) {
      for (Task item = task; item != null; item = item.nextInBatch()) {
        item.completeFuture();
        resetThread(worker);
      }
    }
  }

  /** Clears what a task or a callback left on a worker. A caller's context is restored instead. */
  private static void resetThread(Worker worker) {
    if (!worker.isCaller()) {
      Thread.interrupted();
      ThreadContext.clear();
    }
  }

  /** Logs a failure that no future carries, and a batch's, whose futures are seldom read. */
  private void logIfUnseen(Task task, Throwable failure) {
    MethodInvocation asyncCall = task.asyncCall();
    boolean voidAsync = asyncCall != null && asyncCall.getMethod().getReturnType() == void.class;
    if (!task.hasFuture() || task.kind() == Kind.BATCH_ITEM || voidAsync) {
      PoolLog.error(
          () ->
              "Task %s failed in pool '%s'"
                  .formatted(Text.oneLine(task.name()), dispatcher.profile().name()),
          failure);
    }
  }
}
