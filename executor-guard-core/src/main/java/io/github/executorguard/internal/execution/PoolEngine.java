package io.github.executorguard.internal.execution;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolReport;
import io.github.executorguard.PoolSnapshot;
import io.github.executorguard.internal.context.EventLoops;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.context.TransactionState;
import io.github.executorguard.internal.diagnosis.BaselineLearner;
import io.github.executorguard.internal.diagnosis.ReportBuilder;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.FullHeap;
import io.github.executorguard.internal.dispatch.HeldCallers;
import io.github.executorguard.internal.dispatch.PoolRuntime;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.loss.LossNotifier;
import io.github.executorguard.internal.loss.ThrottledLossLog;
import io.github.executorguard.internal.metrics.PoolMeters;
import io.github.executorguard.internal.metrics.TaskTimings;
import io.github.executorguard.internal.stats.SecondStats;
import io.github.executorguard.internal.text.Text;
import io.github.executorguard.internal.threads.PoolThreads;
import io.github.executorguard.internal.threads.PoolTimer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts one pool together from its parts, and gives its {@link Dispatcher} real threads. */
public final class PoolEngine implements PoolRuntime {
  /** Enough to find a noisy key, and few enough to read. */
  private static final int KEYS_REPORTED = 5;

  private final TaskTimings timings = new TaskTimings();
  private final BaselineLearner learner = new BaselineLearner();
  private final ThreadContext context = new ThreadContext();
  private final ThreadFactory workerThreads;
  private final ThreadFactory callbackThreads;
  private final PoolTimer timer;
  private final Dispatcher dispatcher;
  private final HeldCallers callers;
  private final PoolMeters meters;
  private final ThrottledLossLog lossLog;
  private final LossNotifier notifier;
  private final StuckTasks stuckTasks;
  private final TaskRunner runner;
  private final TaskSubmitter submitter;
  private volatile boolean threadStartsFail;
  private volatile @Nullable StoredWork storedWork;

  static {
    // A class whose first use meets a full heap is unusable for good, so those that a loss needs
    // are used now.
    Stream.of(
            PoolLog.class,
            Text.class,
            Worker.class,
            FullHeap.class,
            EventLoops.class,
            TransactionState.class,
            LockSupport.class,
            CompletableFuture.class)
        .forEach(PoolEngine::initialize);
  }

  public PoolEngine(
      PoolProfile profile, LongSupplier clock, ThreadFactory workerThreads, PoolThreads threads) {
    this.workerThreads = workerThreads;
    callbackThreads = threads.helpers("executor-guard-callbacks-" + profile.name());
    timer = new PoolTimer(threads.helpers("executor-guard-timer-" + profile.name()), this::tick);
    dispatcher = new Dispatcher(profile, clock, this);
    callers = new HeldCallers(dispatcher::profile);
    meters = new PoolMeters(dispatcher, callers, timings);
    stuckTasks = new StuckTasks(dispatcher, learner::usual, callbackThreads);
    lossLog = new ThrottledLossLog(dispatcher, timer, callbackThreads);
    notifier = new LossNotifier(dispatcher.status(), meters, lossLog, threads, context, timer);
    runner = new TaskRunner(dispatcher, timings, context, notifier::completeElsewhere);
    submitter =
        new TaskSubmitter(
            runner,
            new CallerPolicy(runner, callers, workerThreads),
            context,
            notifier::notifyRefusal);
  }

  private static void initialize(Class<?> type) {
    try {
      Class.forName(type.getName(), true, type.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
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

  public StuckTasks stuckTasks() {
    return stuckTasks;
  }

  public ThreadContext context() {
    return context;
  }

  public PoolReport report(PoolSnapshot snapshot) {
    List<SecondStats> lastMinute = dispatcher.lastMinute();
    PoolReport own =
        ReportBuilder.build(
            dispatcher.profile(),
            snapshot,
            dispatcher.status().isPaused(),
            dispatcher.explainLimit(),
            lastMinute,
            learner.usual(),
            timings.totals(dispatcher.running()),
            dispatcher.running().sample(),
            dispatcher.busiestKeys(KEYS_REPORTED));
    StoredWork stored = storedWork;
    return stored == null ? own : stored.correct(own);
  }

  public void setStoredWork(StoredWork storedWork) {
    this.storedWork = storedWork;
  }

  public boolean hasDueStoredWork() {
    StoredWork stored = storedWork;
    return stored != null && stored.hasDueWork();
  }

  /** Returns whether no task, callback or listener is running or waiting, and no caller is held. */
  public boolean isIdle() {
    return dispatcher.isIdle() && notifier.isIdle() && callers.held() == 0;
  }

  private long tick() {
    long pool = dispatcher.tick();
    long watch = stuckTasks.tick(pool == Dispatcher.NO_TIMER);
    return PoolTimer.earlier(PoolTimer.earlier(pool, watch), notifier.tick());
  }

  @Override
  public void startThread(Worker worker) {
    try {
      workerThreads.newThread(() -> runner.runWorker(worker)).start();
      threadStartsFail = false;
    } catch (Throwable e) {
      // The dispatcher tries again and again; one line covers the whole run of failures.
      if (!threadStartsFail) {
        threadStartsFail = true;
        PoolLog.error("Pool '" + dispatcher.profile().name() + "' could not start a thread", e);
      }
      throw e;
    }
  }

  @Override
  public boolean wakeTimer() {
    return timer.wake();
  }

  @Override
  public void notifyLoss(Task lost) {
    notifier.notifyLoss(lost);
  }

  @Override
  public void runPauseCallback(Runnable callback) {
    Runnable safe = () -> UserCode.runSafely("A stop callback", callback);
    if (Worker.current() == null) {
      safe.run();
    } else {
      callbackThreads.newThread(safe).start();
    }
  }

  @Override
  public void onSecondEnd(SecondStats second, long endedAt) {
    learner.learn(second, endedAt);
  }

  @Override
  public void onTerminated() {
    notifier.endIdleThreads();
  }
}
