package io.github.executorguard.internal.execution;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.internal.context.CallerThread;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.dispatch.BatchHandler;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.HeldCallers;
import io.github.executorguard.internal.dispatch.HeldCallers.Hold;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.Task.Kind;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.loss.LossNotifier;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.text.Text;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ReflectionUtils;

/** The submitter's side of a pool: creates the task, offers it, and holds the caller if needed. */
public final class TaskSubmitter {
  /**
   * A stack trace costs far more than the rest of a rejection, and one a second shows the source.
   */
  private static final long STACK_TRACE_INTERVAL = TimeUnit.SECONDS.toNanos(1);

  private final Dispatcher dispatcher;
  private final TaskRunner runner;
  private final HeldCallers callers;
  private final LossNotifier notifier;
  private volatile @Nullable TaskDecorator decorator;
  private volatile long nextStackTraceAt;

  public TaskSubmitter(
      Dispatcher dispatcher, TaskRunner runner, HeldCallers callers, LossNotifier notifier) {
    this.dispatcher = dispatcher;
    this.runner = runner;
    this.callers = callers;
    this.notifier = notifier;
    this.nextStackTraceAt = dispatcher.now();
  }

  public void setDecorator(@Nullable TaskDecorator decorator) {
    this.decorator = decorator;
  }

  public void execute(Runnable body) {
    offer(wrap(newTask(Kind.of(body), body, null)));
  }

  public <T> CompletableFuture<T> submit(Kind kind, Object body, @Nullable String name) {
    Task task = newTask(kind, body, name);
    CompletableFuture<T> future = task.createFuture(dispatcher);
    offer(wrap(task));
    return future;
  }

  public CompletableFuture<Void> submitItem(BatchHandler<?> handler, String name, Object item) {
    Task task = newTask(Kind.BATCH_ITEM, item, name);
    task.setBatchHandler(handler);
    CompletableFuture<Void> future = task.createFuture(dispatcher);
    offer(task);
    return future;
  }

  /** Runs the task on the pool and waits for it. */
  public <T> T call(String name, Callable<T> body) throws Exception {
    Worker worker = Worker.current();
    if (worker != null && (worker.belongsTo(dispatcher) || Worker.currentOf(dispatcher) != null)) {
      return body.call();
    }
    if (CallerThread.isInOpenTransaction()) {
      throw new IllegalStateException(
          ("%s was called inside a transaction, which cannot follow it to a thread of pool '%s'."
                  + " Call it before the transaction begins, or make it the transactional method.")
              .formatted(Text.oneLine(name), dispatcher.profile().name()));
    }
    Task task = newTask(Kind.AWAITED, body, name);
    Hold hold = tryHold(task);
    if (hold == null) {
      dispatcher.refuseUnoffered(task, reasonNotHeld());
      throw reportRejection(task);
    }
    CompletableFuture<T> future = task.createFuture(dispatcher);
    try {
      offer(wrap(task));
      return future.get();
    } catch (ExecutionException e) {
      // The task has the exception as it was thrown; the future unwraps some.
      ReflectionUtils.rethrowException(task.failure());
      throw e;
    } catch (InterruptedException e) {
      future.cancel(true);
      throw e;
    } finally {
      callers.release(hold, dispatcher.now());
    }
  }

  private Task newTask(Kind kind, Object body, @Nullable String name) {
    requireNonNull(body, "task");
    AsyncCall asyncCall = kind == Kind.CALLABLE ? AsyncCall.claim() : null;
    String taskName =
        name != null ? name : asyncCall != null ? asyncCall.name() : TaskNames.of(body);
    Duration timeout = dispatcher.profile().timeout();
    Task task =
        new Task(
            kind,
            body,
            taskName,
            dispatcher.now(),
            timeout == null ? Task.NO_TIMEOUT : timeout.toNanos());
    if (asyncCall != null) {
      task.setAsyncCall(asyncCall.invocation());
    }
    return task;
  }

  /** Adds the decorator and the caller's context. If that throws, the task has failed. */
  private Task wrap(Task task) {
    TaskDecorator current = decorator;
    try {
      if (current != null) {
        task.wrap(body -> new DecoratedTask(body, task.hasFuture(), current));
      }
      if (task.kind() == Kind.AWAITED
          || task.kind() == Kind.NON_BLOCKING
          || dispatcher.profile().propagateContext()) {
        task.wrap(ThreadContext::carry);
      }
      return task;
    } catch (Throwable e) {
      dispatcher.refuseUnoffered(task, OutcomeReason.FAILED);
      throw e;
    }
  }

  private void offer(Task task) {
    if (!dispatcher.offer(task)) {
      holdCaller(task);
    }
    if (task.wasRefused()) {
      if (task.outcome().outcome() == Outcome.REJECTED) {
        throw reportRejection(task);
      }
      notifier.notifyHere(task);
    }
  }

  private void holdCaller(Task task) {
    if (task.kind() == Kind.AWAITED) {
      waitOrRun(task); // the caller is already held
      return;
    }
    Hold hold = tryHold(task);
    if (hold == null) {
      dispatcher.refuse(task, reasonNotHeld());
      return;
    }
    try {
      waitOrRun(task);
    } finally {
      callers.release(hold, dispatcher.now());
    }
  }

  private @Nullable Hold tryHold(Task task) {
    return CallerThread.isEventLoop() ? null : callers.tryHold(task.submittedAt());
  }

  private OutcomeReason reasonNotHeld() {
    if (dispatcher.status().isClosed()) {
      return OutcomeReason.REJECTED_SHUTDOWN;
    }
    return CallerThread.isEventLoop()
        ? OutcomeReason.REJECTED_EVENT_LOOP
        : OutcomeReason.REJECTED_CALLER_LIMIT;
  }

  private void waitOrRun(Task task) {
    PoolProfile profile = dispatcher.profile();
    if (profile.rejection() == Rejection.CALLER_RUNS && !CallerThread.isInTransaction()) {
      runner.runInCaller(task);
      return;
    }
    long maxWait = Math.min(profile.blockTimeout().toNanos(), task.timeLeft(dispatcher.now()));
    CountDownLatch room = dispatcher.block(task);
    try {
      boolean unused = room.await(maxWait, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      dispatcher.unblock(task);
    }
  }

  private PoolRejectedException reportRejection(Task task) {
    PoolRejectedException rejection = (PoolRejectedException) task.failure();
    if (task.submittedAt() - nextStackTraceAt >= 0) {
      nextStackTraceAt = task.submittedAt() + STACK_TRACE_INTERVAL;
      rejection.setStackTrace(new Throwable().getStackTrace());
    }
    notifier.notifyAllButFuture(task);
    return rejection;
  }
}
