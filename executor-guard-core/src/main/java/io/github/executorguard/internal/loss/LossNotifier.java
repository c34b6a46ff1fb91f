package io.github.executorguard.internal.loss;

import io.github.executorguard.LossListener;
import io.github.executorguard.Outcome;
import io.github.executorguard.internal.context.CarriedContext;
import io.github.executorguard.internal.context.EventLoops;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.dispatch.PoolStatus;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.TaskChain;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.metrics.PoolMeters;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.threads.CallbackThreads;
import io.github.executorguard.internal.threads.PoolThreads;
import io.github.executorguard.internal.threads.PoolTimer;
import java.util.concurrent.ThreadFactory;
import java.util.function.Predicate;

/**
 * Reports a loss that has been counted to the dropped counter, the log, the future and the
 * listeners.
 *
 * <p>The thread that decides a loss is the timer, a worker with a task in hand, or an unrelated
 * caller. It must not run the lost task's callbacks, so other threads complete the future. Futures
 * without callbacks have threads of their own, and never wait behind a callback.
 */
public final class LossNotifier {
  /**
   * Each callback that blocks holds a thread. This is far more than usual, and safe for the JVM.
   */
  private static final int MAX_THREADS = 1024;

  private final PoolMeters meters;
  private final ThrottledLossLog lossLog;
  private final LossListeners listeners;
  private final CallbackThreads withCallbacks;
  private final CallbackThreads withoutCallbacks;

  public LossNotifier(
      PoolStatus status,
      PoolMeters meters,
      ThrottledLossLog lossLog,
      PoolThreads threads,
      ThreadContext context,
      PoolTimer timer) {
    this.meters = meters;
    this.lossLog = lossLog;
    ThreadFactory factory = threads.helpers("executor-guard-callbacks-" + status.profile().name());
    withCallbacks =
        new CallbackThreads(
            factory, MAX_THREADS, TaskChain.toComplete(), context, timer, this::complete);
    withoutCallbacks =
        new CallbackThreads(
            factory, MAX_THREADS, TaskChain.toComplete(), context, timer, this::complete);
    listeners = new LossListeners(status, meters.skippedListenerCalls(), threads, context, timer);
  }

  public void addListener(LossListener listener) {
    listeners.add(listener);
  }

  /** Reports a task that was lost after it was accepted. Never throws. */
  public void notifyLoss(Task lost) {
    // An evicting caller does the work itself if it can, so that a flood cannot build a backlog.
    boolean evicted = lost.outcome() == OutcomeReason.EVICTED;
    boolean mayWait = false;
    try {
      if (evicted && !lost.hasCallbacks()) {
        mayWait = mayWait();
        countAndLog(lost);
        lost.completeFuture();
      } else {
        completeElsewhere(lost);
      }
    } catch (Throwable e) {
      withoutCallbacks.add(lost);
    }
    listeners.offer(lost, mayWait);
  }

  /** Reports a task that its own submitting call refused, on the submitter's thread. */
  public void notifyRefusal(Task lost) {
    listeners.offer(lost, listeners.exist() && mayWait());
    countAndLog(lost);
    if (lost.outcome().outcome() == Outcome.DROPPED) {
      lost.completeFuture();
    }
  }

  /** Completes a settled task's future on another thread. Needs no memory. */
  public void completeElsewhere(Task settled) {
    (settled.hasCallbacks() ? withCallbacks : withoutCallbacks).add(settled);
  }

  public boolean isIdle() {
    return withCallbacks.isIdle() && withoutCallbacks.isIdle() && listeners.thread.isIdle();
  }

  public void excludeFromClose(Predicate<Thread> isClosing) {
    withCallbacks.excludeFromClose(isClosing);
    withoutCallbacks.excludeFromClose(isClosing);
    listeners.thread.excludeFromClose(isClosing);
  }

  public boolean isDrained() {
    return withCallbacks.isDrained()
        && withoutCallbacks.isDrained()
        && listeners.thread.isDrained();
  }

  /** For the timer: returns the nanoseconds until the next call, or -1 if none is needed. */
  public long tick() {
    long delay =
        PoolTimer.earlier(
            withoutCallbacks.supervise(),
            PoolTimer.earlier(withCallbacks.supervise(), listeners.thread.supervise()));
    withoutCallbacks.runHereIfNoThread();
    withCallbacks.runHereIfNoThread();
    return PoolTimer.earlier(delay, lossLog.tick());
  }

  public void endIdleThreads() {
    withCallbacks.endIdleThreads();
    withoutCallbacks.endIdleThreads();
    listeners.thread.endIdleThreads();
  }

  private static boolean mayWait() {
    return Worker.current() == null && !EventLoops.isCurrentThread();
  }

  /** The log comes last, since an appender may be slow. */
  private void complete(Task settled) {
    try {
      meters.updateDroppedCounter();
      CarriedContext context = settled.context();
      if (context != null && settled.hasCallbacks()) {
        context.run(settled::completeFutureWithRetry);
      }
    } catch (Throwable e) {
      PoolLog.error("Reporting a lost task threw", e);
    } finally {
      settled.completeFutureWithRetry();
    }
    if (settled.outcome().isLoss()) {
      lossLog.onLoss(settled);
    }
  }

  private void countAndLog(Task lost) {
    meters.updateDroppedCounter();
    lossLog.onLoss(lost);
  }
}
