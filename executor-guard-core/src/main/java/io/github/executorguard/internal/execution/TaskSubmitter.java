package io.github.executorguard.internal.execution;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.Outcome;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.internal.context.AgentContext;
import io.github.executorguard.internal.context.CallerThread;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.dispatch.BatchHandler;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.HeldCallers.Hold;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.TaskKind;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.text.Text;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ReflectionUtils;

/** The submitter's side of a pool: creates the task, offers it, and reports a refusal. */
public final class TaskSubmitter {
  /**
   * A stack trace costs far more than the rest of a rejection, and one a second shows the source.
   */
  private static final long STACK_TRACE_INTERVAL = TimeUnit.SECONDS.toNanos(1);

  private final Dispatcher dispatcher;
  private final TaskRunner runner;
  private final CallerPolicy callerPolicy;
  private final ThreadContext context;
  private final Consumer<Task> refusals;
  private final TaskSpecs specs;

  private volatile @Nullable TaskDecorator decorator;
  private volatile @Nullable SynchronousRunner synchronous;
  private volatile long nextStackTraceAt;

  public TaskSubmitter(
      TaskRunner runner,
      CallerPolicy callerPolicy,
      ThreadContext context,
      Consumer<Task> refusals) {
    this.dispatcher = runner.dispatcher;
    this.runner = runner;
    this.callerPolicy = callerPolicy;
    this.context = context;
    this.refusals = refusals;
    this.specs = new TaskSpecs(dispatcher);
    this.nextStackTraceAt = dispatcher.now();
  }

  public void setDecorator(@Nullable TaskDecorator decorator) {
    this.decorator = decorator;
  }

  public void setDrainRounds(DrainRounds drainRounds) {
    specs.setDrainRounds(drainRounds);
  }

  /** From now on, each task runs during its submitting call. */
  public void makeSynchronous() {
    synchronous = new SynchronousRunner(runner, context, callerPolicy.threads);
  }

  public boolean isSynchronous() {
    return synchronous != null;
  }

  public void execute(Runnable body, @Nullable String key) {
    AsyncCall call = AsyncCall.claim();
    TaskKind kind = TaskKinds.ofExecuted(requireNonNull(body, "task"), call, dispatcher.profile());
    Task plain = key == null && call == null ? plainTask(kind, body) : null;
    offer(plain != null ? plain : newTask(kind, body, false, null, key, call));
  }

  /** Returns null if the task needs more than its body. */
  @SuppressWarnings("ReferenceEquality") // an agent returns the task itself, or a wrapper
  private @Nullable Task plainTask(TaskKind kind, Runnable body) {
    if (kind == TaskKind.FOREIGN_FUTURE
        || decorator != null
        || synchronous != null
        || dispatcher.profile().propagateContext()) {
      return null;
    }
    PlainTask task = new PlainTask(specs.of(kind, TaskNames.of(body), body), body);
    return AgentContext.attach(task) == task ? task : null;
  }

  /** Submits a runnable or a callable. */
  public <T> CompletableFuture<T> submit(
      Object body, boolean callable, @Nullable String name, @Nullable String key) {
    AsyncCall call = AsyncCall.claim();
    TaskKind kind = TaskKinds.ofSubmitted(requireNonNull(body, "task"), call, dispatcher.profile());
    return offerWithFuture(newTask(kind, body, callable, name, key, call));
  }

  public <T> CompletableFuture<T> callAsync(String name, @Nullable String key, Callable<T> body) {
    return offerWithFuture(
        newTask(TaskKind.NON_BLOCKING, requireNonNull(body, "task"), true, name, key, null));
  }

  /** As {@link #callAsync}, without the decorator and the calling thread's context. */
  public <T> CompletableFuture<T> submitStoredCall(
      String name, @Nullable String key, Callable<T> body) {
    return offerWithFuture(newTask(TaskKind.STORED_CALL, body, true, name, key, null));
  }

  public CompletableFuture<Void> submitItem(BatchHandler<?> handler, String name, Object item) {
    SubmittedTask task = newTask(TaskKind.BATCH_ITEM, item, false, name, null, null);
    task.setBatchHandler(handler);
    return offerWithFuture(task);
  }

  /** Runs the task on the pool and waits for it. */
  public <T> T call(String name, @Nullable String key, Callable<T> body) throws Exception {
    if (runsInPlace(key != null ? key : name)) {
      return body.call();
    }
    if (isSynchronous()) {
      return callSynchronously(name, key, requireNonNull(body, "task"));
    }
    if (CallerThread.isInOpenTransaction()) {
      throw new IllegalStateException(
          ("%s was called inside a transaction, which cannot follow it to a thread of pool '%s'."
                  + " Call it before the transaction begins, or make it the transactional method.")
              .formatted(Text.oneLine(name), dispatcher.profile().name()));
    }
    SubmittedTask task =
        newTask(TaskKind.AWAITED, requireNonNull(body, "task"), true, name, key, null);
    CompletableFuture<T> future = task.createFuture();
    Hold hold = callerPolicy.holdOrRefuse(task);
    if (hold == null) {
      throw reportRejection(task);
    }
    try {
      offer(task);
      return future.get();
    } catch (ExecutionException e) {
      // The future wraps what a task threw, and unwraps some of it. The pool's exceptions are as
      // they are.
      ReflectionUtils.rethrowException(
          task.outcome().isLoss() ? requireNonNull(e.getCause()) : task.failure());
      throw e;
    } catch (InterruptedException e) {
      future.cancel(true);
      throw e;
    } finally {
      callerPolicy.release(hold);
    }
  }

  private <T> T callSynchronously(String name, @Nullable String key, Callable<T> body)
      throws Exception {
    SubmittedTask task = newTask(TaskKind.AWAITED, body, true, name, key, null);
    try {
      return this.<T>offerWithFuture(task).get();
    } catch (ExecutionException e) {
      ReflectionUtils.rethrowException((Throwable) requireNonNull(task.runResult()));
      throw e;
    }
  }

  /** A call from the pool's own thread runs there, unless it would overtake another key's tasks. */
  private boolean runsInPlace(String key) {
    Worker worker = Worker.currentOf(dispatcher);
    Task running = worker == null ? null : worker.task();
    return worker != null
        && (!dispatcher.profile().ordered() || (running != null && running.key().equals(key)));
  }

  private SubmittedTask newTask(
      TaskKind kind,
      Object body,
      boolean callable,
      @Nullable String name,
      @Nullable String key,
      @Nullable AsyncCall call) {
    String taskName = name != null ? name : call != null ? call.name() : TaskNames.of(body);
    return new SubmittedTask(runner, specs.of(kind, taskName, body), body, callable, key, call);
  }

  private <T> CompletableFuture<T> offerWithFuture(SubmittedTask task) {
    CompletableFuture<T> future = task.createFuture();
    offer(task);
    return future;
  }

  /**
   * If a decorator throws, or the heap is full, the task has failed and the caller gets the
   * exception.
   */
  private void offer(Task task) {
    try {
      if (task instanceof SubmittedTask submitted) {
        captureContext(submitted);
        SynchronousRunner inCaller = synchronous;
        if (inCaller != null && !dispatcher.status().isClosed()) {
          inCaller.run(submitted);
          return;
        }
      }
      if (!dispatcher.offer(task)) {
        callerPolicy.apply(task);
      }
    } catch (Throwable e) {
      dispatcher.refuse(task, OutcomeReason.FAILED);
      throw e;
    }
    if (task.wasRefused()) {
      if (task.outcome().outcome() == Outcome.REJECTED) {
        throw reportRejection(task);
      }
      refusals.accept(task);
      StackReserve.require();
    }
  }

  private void captureContext(SubmittedTask task) {
    TaskKind kind = task.kind();
    // A batch belongs to no one caller, and a stored call's caller is gone.
    if (kind != TaskKind.BATCH_ITEM && kind != TaskKind.STORED_CALL) {
      boolean carries =
          kind == TaskKind.AWAITED
              || kind == TaskKind.NON_BLOCKING
              || dispatcher.profile().propagateContext();
      task.captureContext(decorator, carries ? context.capture() : null);
    }
  }

  private PoolRejectedException reportRejection(Task task) {
    PoolRejectedException rejection = (PoolRejectedException) task.failure();
    if (task.submittedAt() - nextStackTraceAt >= 0) {
      nextStackTraceAt = task.submittedAt() + STACK_TRACE_INTERVAL;
      rejection.setStackTrace(new Throwable().getStackTrace());
    }
    refusals.accept(task);
    return rejection;
  }
}
