package io.github.executorguard.internal.execution;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.internal.context.CallerThread;
import io.github.executorguard.internal.context.EventLoops;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.HeldCallers;
import io.github.executorguard.internal.dispatch.HeldCallers.Hold;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.TaskKind;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a full pool does with its caller's thread under {@code block} and {@code caller-runs}. */
public final class CallerPolicy {
  /**
   * A task may need a row or a connection that its caller's transaction holds. Then the caller must
   * be let go, and before the task gives up: HikariCP waits 30 s for a connection.
   */
  static final long MAX_HOLD_IN_TRANSACTION = TimeUnit.SECONDS.toNanos(10);

  private final Dispatcher dispatcher;
  private final TaskRunner runner;
  private final HeldCallers callers;
  final ThreadFactory threads;

  public CallerPolicy(TaskRunner runner, HeldCallers callers, ThreadFactory threads) {
    this.dispatcher = runner.dispatcher;
    this.runner = runner;
    this.callers = callers;
    this.threads = threads;
  }

  /** Counts this thread as held. If it may not be held, refuses the task and returns null. */
  @Nullable Hold holdOrRefuse(Task task) {
    if (EventLoops.isCurrentThread()) {
      dispatcher.refuse(task, OutcomeReason.REJECTED_EVENT_LOOP);
      return null;
    }
    Hold hold = callers.tryHold(task.key(), task.submittedAt());
    if (hold == null) {
      dispatcher.refuse(
          task,
          callers.hasRoomForOtherKeys()
              ? OutcomeReason.REJECTED_KEY_LIMIT
              : OutcomeReason.REJECTED_CALLER_LIMIT);
    }
    return hold;
  }

  void release(@Nullable Hold hold) {
    if (hold != null) {
      callers.release(hold, dispatcher.now());
    }
  }

  /** Waits for room, runs the task or refuses it. */
  void apply(Task task) {
    boolean alreadyHeld = task.kind() == TaskKind.AWAITED;
    Hold hold = alreadyHeld ? null : holdOrRefuse(task);
    if (hold == null && !alreadyHeld) {
      return;
    }
    PoolProfile profile = dispatcher.profile();
    if (profile.rejection() == Rejection.CALLER_RUNS && CallerThread.isInTransaction()) {
      runOutsideTransaction(task, hold);
      return;
    }
    try {
      if (profile.rejection() == Rejection.CALLER_RUNS) {
        StackReserve.require();
        runner.runInCaller(task);
      } else {
        await(dispatcher.block(task), task, profile.blockTimeout().toNanos());
        dispatcher.refuse(task, OutcomeReason.REJECTED_FULL);
      }
    } finally {
      release(hold);
    }
  }

  /**
   * Runs the task on a thread of its own while the caller waits, since it would join the caller's
   * transaction. The hold lasts until the task ends, so the caller limit bounds these threads.
   */
  private void runOutsideTransaction(Task task, @Nullable Hold hold) {
    Worker worker = null;
    boolean started = false;
    try {
      worker = new Worker(dispatcher, false);
      CompletableFuture<Boolean> ended = new CompletableFuture<>();
      Thread thread = newThread(worker, hold, ended);
      if (dispatcher.startOutsidePool(worker, task)) {
        thread.start();
        started = true;
        // As when a caller runs the task itself, an interrupt does not let it go on to submit more.
        long nanos = Math.min(MAX_HOLD_IN_TRANSACTION, task.timeLeft(dispatcher.now()));
        ended.completeOnTimeout(false, nanos, TimeUnit.NANOSECONDS).join();
      }
    } catch (Throwable e) {
      if (!started && worker != null && worker.task() != null) {
        runner.finish(worker, task, OutcomeReason.FAILED, e);
        dispatcher.leave(worker);
      }
      throw e;
    } finally {
      release(started ? null : hold);
    }
  }

  private Thread newThread(Worker worker, @Nullable Hold hold, CompletableFuture<Boolean> ended) {
    return threads.newThread(() -> {
      try {
        runner.runWorker(worker);
      } finally {
        release(hold);
        ended.complete(true);
      }
    });
  }

  private void await(CountDownLatch latch, Task task, long maxNanos) {
    try {
      var _ =
          latch.await(Math.min(maxNanos, task.timeLeft(dispatcher.now())), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
