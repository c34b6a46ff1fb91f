package io.github.executorguard;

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
final class Engine implements Effects {
  private static final long HELPER_KEEP_ALIVE_MILLIS = 2_000;

  final Dispatcher dispatcher;
  final Timings timings = new Timings();
  final HeldCallers callers;
  final PoolMeters meters;
  final StormLog stormLog;
  final Announcer announcer;
  final Intake intake;

  private final Executor workers;
  private final Runnable stopWorkers;
  private final TaskRunner runner;
  private final ScheduledThreadPoolExecutor timer;
  private final ThreadPoolExecutor callbacks;
  private volatile boolean launchesFail;
  private volatile boolean released;

  Engine(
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
    meters = new PoolMeters(dispatcher, callers, timings);
    stormLog = new StormLog(dispatcher, this);
    announcer = new Announcer(profile.name(), meters, stormLog, new Relay(callbacks));
    runner = new TaskRunner(dispatcher, timings);
    intake = new Intake(dispatcher, runner, callers, announcer);
  }

  @Override
  public void launch(Worker worker) {
    try {
      workers.execute(() -> runner.serve(worker));
      launchesFail = false;
    } catch (Throwable e) {
      // The dispatcher tries again and again; one line covers the whole run of failures.
      if (!launchesFail) {
        launchesFail = true;
        Logs.error(() -> "Pool '" + dispatcher.profile().name() + "' could not start a thread", e);
      }
      throw e;
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // the action's failure is logged
  public boolean schedule(Runnable action, long delayNanos) {
    try {
      timer.schedule(
          () -> Logs.contain("The pool's timer", action), delayNanos, TimeUnit.NANOSECONDS);
      return true;
    } catch (Throwable e) {
      if (!timer.isShutdown()) {
        Logs.error(() -> "Pool '" + dispatcher.profile().name() + "' could not start its timer", e);
      }
      return false;
    }
  }

  @Override
  public void announce(Envelope lost, Runnable done) {
    announcer.announce(lost, done);
  }

  PoolSnapshot snapshot() {
    return new PoolSnapshot(dispatcher.ledger, callers);
  }

  boolean isIdle() {
    return dispatcher.isIdle() && callers.held() == 0;
  }

  @Override
  public void terminated() {
    stopWorkers.run();
    timer.shutdown();
    callbacks.setKeepAliveTime(0, TimeUnit.NANOSECONDS);
  }

  /** Ends a drain by logging what was lost. */
  void release() {
    released = true;
    stormLog.flush();
  }

  boolean isReleased() {
    return released;
  }
}
