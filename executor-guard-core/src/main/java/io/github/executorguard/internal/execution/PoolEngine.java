package io.github.executorguard.internal.execution;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolReport;
import io.github.executorguard.PoolSnapshot;
import io.github.executorguard.internal.diagnosis.BaselineLearner;
import io.github.executorguard.internal.diagnosis.ReportBuilder;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.HeldCallers;
import io.github.executorguard.internal.dispatch.PoolRuntime;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.loss.CallbackExecutor;
import io.github.executorguard.internal.loss.LossNotifier;
import io.github.executorguard.internal.loss.ThrottledLossLog;
import io.github.executorguard.internal.metrics.PoolMeters;
import io.github.executorguard.internal.metrics.TaskTimings;
import io.github.executorguard.internal.stats.SecondStats;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Assembles one pool from its parts and gives its {@link Dispatcher} real threads. Besides workers
 * it has a timer thread and threads for lost tasks' callbacks; both exist only while in use.
 */
public final class PoolEngine implements PoolRuntime {
  /** Long enough to reuse a helper thread within a burst, and an idle pool soon has none. */
  private static final long HELPER_KEEP_ALIVE_MILLIS = 2_000;

  private final Dispatcher dispatcher;
  private final TaskTimings timings = new TaskTimings();
  private final BaselineLearner learner = new BaselineLearner();
  private final HeldCallers callers;
  private final PoolMeters meters;
  private final ThrottledLossLog lossLog;
  private final LossNotifier notifier;
  private final TaskSubmitter submitter;

  private final Executor workers;
  private final Runnable stopWorkers;
  private final TaskRunner runner;
  private final ScheduledThreadPoolExecutor timer;
  private final ThreadPoolExecutor callbacks;
  private volatile boolean threadStartsFail;
  private volatile boolean drained;

  public PoolEngine(
      PoolProfile profile,
      LongSupplier clock,
      Executor workers,
      Runnable stopWorkers,
      PoolThreads threads) {
    this.stopWorkers = stopWorkers;
    this.workers = workers;
    timer =
        new ScheduledThreadPoolExecutor(
            1, threads.helpers("executor-guard-timer-" + profile.name()));
    timer.setKeepAliveTime(HELPER_KEEP_ALIVE_MILLIS, TimeUnit.MILLISECONDS);
    timer.allowCoreThreadTimeOut(true);
    timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    callbacks =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            HELPER_KEEP_ALIVE_MILLIS,
            TimeUnit.MILLISECONDS,
            new SynchronousQueue<>(),
            threads.helpers("executor-guard-callbacks-" + profile.name()));
    dispatcher = new Dispatcher(profile, clock, this);
    callers = new HeldCallers(dispatcher::profile);
    meters = new PoolMeters(dispatcher.status(), dispatcher.counters(), callers, timings);
    lossLog = new ThrottledLossLog(dispatcher, this);
    notifier = new LossNotifier(profile.name(), meters, lossLog, new CallbackExecutor(callbacks));
    runner = new TaskRunner(dispatcher, timings);
    submitter = new TaskSubmitter(dispatcher, runner, callers, notifier);
  }

  @Override
  public void startThread(Worker worker) {
    try {
      workers.execute(() -> runner.runWorker(worker));
      threadStartsFail = false;
    } catch (Throwable e) {
      // The dispatcher tries again and again; one line covers the whole run of failures.
      if (!threadStartsFail) {
        threadStartsFail = true;
        PoolLog.error(
            () -> "Pool '" + dispatcher.profile().name() + "' could not start a thread", e);
      }
      throw e;
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // the action's failure is logged
  public boolean schedule(Runnable action, long delayNanos) {
    try {
      timer.schedule(
          () -> UserCode.runSafely("The pool's timer", action), delayNanos, TimeUnit.NANOSECONDS);
      return true;
    } catch (Throwable e) {
      if (!timer.isShutdown()) {
        PoolLog.error(
            () -> "Pool '" + dispatcher.profile().name() + "' could not start its timer", e);
      }
      return false;
    }
  }

  @Override
  public void notifyLoss(Task lost, Runnable done) {
    notifier.notifyElsewhere(lost, done);
  }

  @Override
  public void onSecondEnd(SecondStats second, long endedAt) {
    learner.learn(second, endedAt);
  }

  public Dispatcher dispatcher() {
    return dispatcher;
  }

  public TaskSubmitter submitter() {
    return submitter;
  }

  public HeldCallers callers() {
    return callers;
  }

  public PoolMeters meters() {
    return meters;
  }

  public LossNotifier notifier() {
    return notifier;
  }

  public ThrottledLossLog lossLog() {
    return lossLog;
  }

  public PoolReport report(PoolSnapshot snapshot) {
    List<SecondStats> lastMinute = dispatcher.lastMinute();
    return ReportBuilder.build(
        dispatcher.profile(),
        snapshot,
        dispatcher.status().isPaused(),
        lastMinute,
        learner.usual(),
        timings.byName());
  }

  public boolean isIdle() {
    return dispatcher.isIdle() && callers.held() == 0;
  }

  @Override
  public void onTerminated() {
    stopWorkers.run();
    timer.shutdown();
    callbacks.setKeepAliveTime(0, TimeUnit.NANOSECONDS);
  }

  /** Ends a drain by logging what was lost. */
  public void finishDrain() {
    drained = true;
    lossLog.flush();
  }

  public boolean isDrained() {
    return drained;
  }
}
