package io.github.executorguard.internal.execution;

import io.github.executorguard.RunningTask;
import io.github.executorguard.internal.diagnosis.Baseline;
import io.github.executorguard.internal.diagnosis.StuckRule;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.stats.RunSample;
import io.github.executorguard.internal.text.Quantities;
import io.github.executorguard.internal.text.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/**
 * Shows what a pool's threads are doing. It logs once when tasks get stuck, and once when none is
 * stuck any more. Only the pool's timer calls {@link #tick}; the rest is thread-safe.
 */
public final class StuckTasks {
  /** Enough to see whether the tasks are stuck in one place, and few enough to read. */
  private static final int TASKS_LISTED = 10;

  /** Reaches the application's code through a JDBC driver or an HTTP client. */
  private static final int FRAMES_LISTED = 32;

  private static final List<String> TASK_CLASSES =
      List.of(PlainTask.class.getName(), SubmittedTask.class.getName());

  private final Dispatcher dispatcher;
  private final Supplier<Baseline> usual;
  private final ThreadFactory logThreads;

  private long lastCheck;
  private boolean logged;
  private long stuckSince;

  StuckTasks(Dispatcher dispatcher, Supplier<Baseline> usual, ThreadFactory logThreads) {
    this.dispatcher = dispatcher;
    this.usual = usual;
    this.logThreads = logThreads;
    this.lastCheck = dispatcher.now();
  }

  public List<RunningTask> longestRunning() {
    return dispatcher.running().sample().stream()
        .sorted(Comparator.comparingLong(RunSample::nanos).reversed())
        .limit(TASKS_LISTED)
        .map(run ->
            new RunningTask(
                run.name(),
                run.key(),
                run.thread().getName(),
                run.nanos() / 1_000_000,
                stackOf(run).limit(FRAMES_LISTED).map(StuckTasks::format).toList()))
        .toList();
  }

  private Stream<StackTraceElement> stackOf(RunSample run) {
    StackTraceElement[] frames = run.thread().getStackTrace();
    boolean stillRunning =
        dispatcher.running().sample().stream()
            .anyMatch(
                now -> now.thread().equals(run.thread()) && now.startedAt() == run.startedAt());
    // The frames below the task are the pool's, and always the same.
    return Stream.of(frames)
        .takeWhile(frame -> stillRunning && !TASK_CLASSES.contains(frame.getClassName()));
  }

  /**
   * Returns the nanoseconds until the next call is needed, or {@link Dispatcher#NO_TIMER}. The last
   * call is made when the pool has no threads left.
   */
  long tick(boolean last) {
    long now = dispatcher.now();
    if (!last && now - lastCheck < Dispatcher.WATCH_INTERVAL) {
      return Dispatcher.WATCH_INTERVAL - (now - lastCheck);
    }
    lastCheck = now;
    List<RunSample> running = dispatcher.running().sample();
    List<RunSample> stuck = new StuckRule(dispatcher.profile(), usual.get()).stuckAmong(running);
    if (logged == stuck.isEmpty()) {
      stuckSince = logged ? stuckSince : stuck.getFirst().startedAt();
      long nanos = now - stuckSince;
      // A slow log must not delay the timeouts.
      logThreads.newThread(logged ? () -> logRecovery(nanos) : () -> logStall(stuck)).start();
      logged = !logged;
    }
    return running.isEmpty() ? Dispatcher.NO_TIMER : Dispatcher.WATCH_INTERVAL;
  }

  private void logStall(List<RunSample> stuck) {
    RunSample oldest = stuck.getFirst();
    List<StackTraceElement> frames = stackOf(oldest).toList();
    Optional<StackTraceElement> waitingIn =
        frames.stream().filter(frame -> !isInJdk(frame)).findFirst();
    Optional<StackTraceElement> own =
        frames.stream().filter(frame -> isOfTask(frame, oldest.name())).findFirst();
    PoolLog.warn(
        "Pool '%s' is stalling, with %s of %s threads busy. %s%s%s."
            .formatted(
                dispatcher.profile().name(),
                dispatcher.counters().active(),
                dispatcher.counters().threads(),
                StuckRule.describe(stuck),
                waitingIn.map(frame -> ", at " + format(frame)).orElse(""),
                own.filter(frame -> !own.equals(waitingIn))
                    .map(frame -> ", called from " + format(frame))
                    .orElse("")));
  }

  /** Leaves out the class loader and the module. */
  private static String format(StackTraceElement frame) {
    return Text.of(
        new StackTraceElement(
            frame.getClassName(),
            frame.getMethodName(),
            frame.getFileName(),
            frame.getLineNumber()));
  }

  private static boolean isInJdk(StackTraceElement frame) {
    return Stream.of("java.", "javax.", "jdk.", "sun.").anyMatch(frame.getClassName()::startsWith);
  }

  /** A task's name begins with the short name of its class, unless the application chose it. */
  private static boolean isOfTask(StackTraceElement frame, String taskName) {
    return (taskName + ".").startsWith(ClassUtils.getShortName(frame.getClassName()) + ".");
  }

  private void logRecovery(long nanos) {
    PoolLog.info(
        "Pool '%s' has recovered: no task is stuck any more, after %s."
            .formatted(dispatcher.profile().name(), Quantities.time((double) nanos)));
  }
}
