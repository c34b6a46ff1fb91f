package io.github.executorguard;

import io.github.executorguard.Envelope.Kind;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What a thread does for a pool: takes tasks, runs them, times them and publishes the results. */
final class TaskRunner {
  private final Dispatcher dispatcher;
  private final Timings timings;

  TaskRunner(Dispatcher dispatcher, Timings timings) {
    this.dispatcher = dispatcher;
    this.timings = timings;
  }

  /** The life of a worker's thread. */
  void serve(Worker worker) {
    worker.attach();
    try {
      while (true) {
        Envelope task = worker.task;
        if (task != null) {
          run(worker, task);
        } else if (worker.state == Worker.State.GONE) {
          return;
        } else {
          worker.clearInterrupt();
          if (dispatcher.take(worker) == null && worker.restNanos > 0) {
            worker.rest();
          }
        }
      }
    } catch (Throwable ours) {
      // Only an error of the JVM's, such as running out of memory, gets this far.
      Envelope task = worker.task;
      if (task != null) {
        end(worker, task, Fate.FAILED, ours, dispatcher.now());
      }
      throw ours;
    } finally {
      worker.detach();
      dispatcher.leave(worker);
    }
  }

  /** Runs a task on the caller's thread, unless the pool has found room for it. */
  void runInCaller(Envelope task) {
    Worker caller = new Worker(dispatcher, true);
    ThreadContext.Saved own = ThreadContext.save();
    if (dispatcher.borrow(caller, task)) {
      caller.attach();
      try {
        run(caller, task);
      } finally {
        caller.detach();
        own.restore();
      }
    }
  }

  private void run(Worker worker, Envelope task) {
    timings.started(task, worker.startedAt);
    Fate fate = Fate.COMPLETED;
    Object result;
    try {
      result = perform(task);
      if (task.kind == Kind.FOREIGN_FUTURE) {
        fate = task.fateOfForeignFuture();
      } else if (worker.swallowed != null) {
        fate = Fate.FAILED;
        result = worker.swallowed;
      }
    } catch (Throwable failure) {
      fate = Fate.FAILED;
      result = failure;
      logIfUnseen(task, failure);
    }
    worker.swallowed = null;
    long now = dispatcher.now();
    timings.ended(task, now - worker.startedAt, !worker.borrowed);
    leaveNoTrace(worker);
    end(worker, task, fate, result, now);
  }

  private void end(Worker worker, Envelope task, Fate fate, @Nullable Object result, long now) {
    if (dispatcher.finish(worker, fate, result, now)) {
      for (Envelope envelope = task; envelope != null; envelope = envelope.next) {
        envelope.publish();
        leaveNoTrace(worker);
      }
    }
  }

  /** Clears what a task or a callback left on a worker. A caller's context is restored instead. */
  private static void leaveNoTrace(Worker worker) {
    if (!worker.borrowed) {
      Thread.interrupted();
      ThreadContext.clear();
    }
  }

  private static @Nullable Object perform(Envelope task) throws Exception {
    Batcher<?> batcher = task.batcher;
    if (batcher != null) {
      batcher.handle(task);
      return null;
    }
    Callable<?> wrapped = task.wrapped;
    return wrapped == null ? task.perform() : wrapped.call();
  }

  /** Logs a failure that no future carries, and a batch's, whose futures are seldom read. */
  private void logIfUnseen(Envelope task, Throwable failure) {
    boolean voidAsync =
        task.asyncCall != null && task.asyncCall.getMethod().getReturnType() == void.class;
    if (task.future == null || task.batcher != null || voidAsync) {
      Logs.error(
          () ->
              "Task %s failed in pool '%s'"
                  .formatted(Text.oneLine(task.name), dispatcher.profile().name()),
          failure);
    }
  }
}
