package io.github.executorguard;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.Envelope.Kind;
import io.github.executorguard.HeldCallers.Hold;
import io.github.executorguard.PoolProfile.Rejection;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ReflectionUtils;

/**
 * The submitter's side of a pool: makes the envelope, offers it, and holds the caller if need be.
 */
final class Intake {
  private static final long STACK_TRACE_INTERVAL = TimeUnit.SECONDS.toNanos(1);

  private final Dispatcher dispatcher;
  private final TaskRunner runner;
  private final HeldCallers callers;
  private final Announcer announcer;
  private volatile @Nullable TaskDecorator decorator;
  private volatile long nextStackTraceAt;

  Intake(Dispatcher dispatcher, TaskRunner runner, HeldCallers callers, Announcer announcer) {
    this.dispatcher = dispatcher;
    this.runner = runner;
    this.callers = callers;
    this.announcer = announcer;
    this.nextStackTraceAt = dispatcher.now();
  }

  void setDecorator(@Nullable TaskDecorator decorator) {
    this.decorator = decorator;
  }

  void execute(Runnable task) {
    offer(wrap(envelope(Kind.of(task), task, null)));
  }

  <T> TaskFuture<T> submit(Kind kind, Object task, @Nullable String name) {
    Envelope envelope = envelope(kind, task, name);
    TaskFuture<T> future = futureOf(envelope);
    offer(wrap(envelope));
    return future;
  }

  TaskFuture<Void> submitItem(Batcher<?> batcher, String name, Object item) {
    Envelope envelope = envelope(Kind.BATCH_ITEM, item, name);
    envelope.batcher = batcher;
    TaskFuture<Void> future = futureOf(envelope);
    offer(envelope);
    return future;
  }

  /** Runs the task on the pool and waits for it. */
  <T> T call(String name, Callable<T> task) throws Exception {
    Worker worker = Worker.current();
    if (worker != null
        && (worker.dispatcher == dispatcher || Worker.currentOf(dispatcher) != null)) {
      return task.call();
    }
    if (CallerThread.isInOpenTransaction()) {
      throw new IllegalStateException(
          ("%s was called inside a transaction, which cannot follow it to a thread of pool '%s'."
                  + " Call it before the transaction begins, or make it the transactional method.")
              .formatted(Text.oneLine(name), dispatcher.profile().name()));
    }
    Envelope envelope = envelope(Kind.AWAITED, task, name);
    Hold hold = tryHold(envelope);
    if (hold == null) {
      dispatcher.turnAway(envelope, refusalToHold());
      throw announceRejection(envelope);
    }
    TaskFuture<T> future = futureOf(envelope);
    try {
      offer(wrap(envelope));
      return future.get();
    } catch (ExecutionException e) {
      // The envelope has the exception as thrown; the future would have unwrapped some.
      ReflectionUtils.rethrowException((Throwable) requireNonNull(envelope.result));
      throw e;
    } catch (InterruptedException e) {
      future.cancel(true);
      throw e;
    } finally {
      callers.release(hold, dispatcher.now());
    }
  }

  private Envelope envelope(Kind kind, Object task, @Nullable String name) {
    requireNonNull(task, "task");
    AsyncCall asyncCall = kind == Kind.CALLABLE ? AsyncCall.claim() : null;
    String taskName =
        name != null ? name : asyncCall != null ? asyncCall.name() : TaskNames.of(task);
    Duration timeout = dispatcher.profile().timeout();
    Envelope envelope =
        new Envelope(
            kind,
            task,
            taskName,
            dispatcher.now(),
            timeout == null ? Envelope.NO_TIMEOUT : timeout.toNanos());
    if (asyncCall != null) {
      envelope.asyncCall = asyncCall.invocation();
    }
    return envelope;
  }

  private <T> TaskFuture<T> futureOf(Envelope envelope) {
    TaskFuture<T> future = new TaskFuture<>(dispatcher, envelope);
    envelope.future = future;
    return future;
  }

  /** Adds the decorator and the caller's context. If that throws, the task has failed. */
  private Envelope wrap(Envelope envelope) {
    TaskDecorator current = decorator;
    try {
      if (current != null) {
        envelope.wrapped = new DecoratedTask(envelope, current);
      }
      if (envelope.kind == Kind.AWAITED || dispatcher.profile().propagateContext()) {
        envelope.wrapped =
            ThreadContext.carry(envelope.wrapped != null ? envelope.wrapped : envelope::perform);
      }
      return envelope;
    } catch (Throwable e) {
      dispatcher.turnAway(envelope, Fate.FAILED);
      throw e;
    }
  }

  private void offer(Envelope envelope) {
    if (!dispatcher.offer(envelope)) {
      holdCaller(envelope);
    }
    if (envelope.refused) {
      if (requireNonNull(envelope.fate).outcome == Outcome.REJECTED) {
        throw announceRejection(envelope);
      }
      announcer.announceHere(envelope);
    }
  }

  private void holdCaller(Envelope envelope) {
    if (envelope.kind == Kind.AWAITED) {
      waitOrRun(envelope);
      return;
    }
    Hold hold = tryHold(envelope);
    if (hold == null) {
      dispatcher.refuse(envelope, refusalToHold());
      return;
    }
    try {
      waitOrRun(envelope);
    } finally {
      callers.release(hold, dispatcher.now());
    }
  }

  private @Nullable Hold tryHold(Envelope envelope) {
    return CallerThread.isEventLoop() ? null : callers.tryHold(envelope.submittedAt);
  }

  private Fate refusalToHold() {
    if (dispatcher.isClosed()) {
      return Fate.REJECTED_SHUTDOWN;
    }
    return CallerThread.isEventLoop() ? Fate.REJECTED_EVENT_LOOP : Fate.REJECTED_CALLER_LIMIT;
  }

  private void waitOrRun(Envelope envelope) {
    PoolProfile profile = dispatcher.profile();
    if (profile.rejection() == Rejection.CALLER_RUNS && !CallerThread.isInTransaction()) {
      runner.runInCaller(envelope);
      return;
    }
    long patience = Math.min(profile.blockTimeout().toNanos(), envelope.timeLeft(dispatcher.now()));
    CountDownLatch room = dispatcher.block(envelope);
    try {
      boolean unused = room.await(patience, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      dispatcher.unblock(envelope);
    }
  }

  private PoolRejectedException announceRejection(Envelope envelope) {
    PoolRejectedException rejection = (PoolRejectedException) requireNonNull(envelope.result);
    if (envelope.submittedAt - nextStackTraceAt >= 0) {
      nextStackTraceAt = envelope.submittedAt + STACK_TRACE_INTERVAL;
      rejection.captureStackTrace();
    }
    announcer.report(envelope);
    return rejection;
  }
}
