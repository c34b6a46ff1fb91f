package io.github.executorguard.internal.dispatch;

import io.github.executorguard.ManualClock;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.execution.CallerPolicy;
import io.github.executorguard.internal.execution.TaskRunner;
import io.github.executorguard.internal.execution.TaskSubmitter;
import io.github.executorguard.internal.metrics.TaskTimings;
import io.github.executorguard.internal.stats.CounterSnapshot;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import io.github.executorguard.internal.stats.SecondStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.datastructures.Validate;

/**
 * One run of a race: a pool's real engine on threads that the {@link RaceChecker} schedules.
 *
 * <p>A script arranges the pool and names what its clients do at once. The last client to end waits
 * for every future and only then closes the pool, so a lost wake-up is a hang, which the checker
 * reports. After every run the counts must match what the callers saw. The public methods are the
 * checker's, which does not watch {@link #setUp} and {@link #verify}.
 */
public final class Race implements PoolRuntime {
  /** Sets a race up, on one thread. */
  public interface Script {
    void arrange(Race race) throws Exception;
  }

  /** What one thread does, or a check. */
  interface Step {
    void run() throws Exception;
  }

  private static final Runnable NO_MORE = new FutureTask<>(() -> "marks the end of the threads");

  private final ManualClock clock = new ManualClock();
  private final BlockingQueue<Runnable> threadBodies = new LinkedBlockingQueue<>();
  private final Queue<Worker> started = new ConcurrentLinkedQueue<>();

  private final Queue<CompletableFuture<?>> futures = new ConcurrentLinkedQueue<>();
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
  private final List<Step> checks = new ArrayList<>();
  private final CountDownLatch clientsDone = new CountDownLatch(1);
  private final AtomicInteger clientsLeft = new AtomicInteger();
  private final AtomicInteger rejections = new AtomicInteger();
  private final AtomicInteger lossesTold = new AtomicInteger();

  Dispatcher dispatcher;
  private TaskSubmitter submitter;
  private TaskRunner runner;

  private HeldCallers callers;
  private List<Step> clients;

  // For scripts

  void pool(PoolProfile profile) {
    TaskTimings timings = new TaskTimings();
    dispatcher = new Dispatcher(profile, clock::monotonicTime, this);
    callers = new HeldCallers(dispatcher::profile);
    ThreadContext context = new ThreadContext();
    runner = new TaskRunner(dispatcher, timings, context, Task::completeFuture);
    submitter =
        new TaskSubmitter(
            runner, new CallerPolicy(runner, callers, Thread::new), context, this::notifyLoss);
  }

  void together(Step... steps) {
    clients = List.of(steps);
    clientsLeft.set(steps.length);
  }

  void afterwards(Step check) {
    checks.add(check);
  }

  /** Returns the task's future, or null if the pool rejected it. */
  <T> CompletableFuture<T> submit(Callable<T> task) {
    return submit(null, task);
  }

  <T> CompletableFuture<T> submit(String key, Callable<T> task) {
    try {
      return track(submitter.submit(task, true, "task", key));
    } catch (PoolRejectedException e) {
      rejections.incrementAndGet();
      return null;
    }
  }

  CompletableFuture<String> submit() {
    return submit(() -> "done");
  }

  /** Executes a runnable, and returns a future that it completes. It may run only once. */
  CompletableFuture<String> execute() {
    CompletableFuture<String> ran = track(new CompletableFuture<>());
    submitter.execute(
        () -> expect(ran.complete("done"), "a task runs once, or is withdrawn"), null);
    return ran;
  }

  /** Submits a task that keeps its slot until every client has ended. */
  CompletableFuture<String> submitHeld() {
    return submit(() -> {
      clientsDone.await();
      return "done";
    });
  }

  <T> CompletableFuture<T> track(CompletableFuture<T> future) {
    futures.add(future);
    return future;
  }

  TaskSubmitter submitter() {
    return submitter;
  }

  /** Has the started workers reach the queue now, which brings the race closer to its start. */
  void workersArrive() {
    started.forEach(dispatcher::take);
  }

  /** Has the first worker run its task now. If others wait, that opens the claim buffer. */
  void firstWorkerCompletesItsTask() {
    Worker worker = started.element();
    ((Runnable) worker.task()).run();
    dispatcher.complete(worker, worker.task(), dispatcher.now());
  }

  /** Moves the clock, and does what the timer would. */
  void ringAfter(Duration time) {
    clock.advance(time);
    dispatcher.tick();
  }

  void startThread(Runnable body) {
    threadBodies.add(body);
  }

  long count(OutcomeReason outcome) {
    return dispatcher.counters().of(outcome);
  }

  /** An assertion that is cheap to run under the checker. */
  void expect(boolean condition, String promise) {
    if (!condition) {
      failures.add(new AssertionError("Broken: " + promise));
    }
  }

  // For the checker

  int clients() {
    return clients.size();
  }

  public void arrange(Script script) {
    setUp(script);
  }

  private void setUp(Script script) {
    RaceChecker.watchTheEngine();
    runScript(script);
  }

  void runScript(Script script) {
    attempt(() -> script.arrange(this));
  }

  public void client(int index) {
    attempt(clients.get(index));
    if (clientsLeft.decrementAndGet() == 0) {
      clientsDone.countDown();
      for (CompletableFuture<?> future : futures) {
        if (!future.isDone()) {
          future.handle((result, failure) -> result).join();
        }
      }
      dispatcher.close();
    }
  }

  /** Runs one thread's body after another, as the pool asks for threads. */
  public void thread() {
    attempt(() -> {
      for (Runnable body = threadBodies.take(); !body.equals(NO_MORE); ) {
        body.run();
        Thread.interrupted();
        body = threadBodies.take();
      }
      threadBodies.add(NO_MORE);
    });
  }

  @Validate
  public void check() {
    verify();
  }

  private void verify() {
    checks.forEach(this::attempt);
    CounterSnapshot counts = dispatcher.counters().snapshot();
    expect(counts.submitted() == futures.size() + rejections.get(), "every task is counted");
    expect(counts.sum(outcome -> true) == counts.submitted(), "every task has one outcome");
    expect(counts.sum(OutcomeReason::isLoss) == lossesTold.get(), "every loss is told once");
    expect(
        counts.sum(outcome -> outcome.outcome() == Outcome.REJECTED) == rejections.get(),
        "the rejected are those whose call threw");
    expect(
        counts.of(OutcomeReason.CANCELLED) == futures.stream().filter(f -> f.isCancelled()).count(),
        "the cancelled are those whose future says so");
    expect(
        counts.of(OutcomeReason.COMPLETED)
            == futures.stream().filter(f -> !f.isCompletedExceptionally()).count(),
        "the completed are those whose future has a result");
    PoolCounters gauges = dispatcher.counters();
    expect(
        gauges.threads() + gauges.active() + gauges.queued() + callers.held() == 0,
        "the gauges return to zero");
    if (!failures.isEmpty()) {
      throw new AssertionError(failures.toString(), failures.peek());
    }
  }

  private void attempt(Step step) {
    try {
      step.run();
    } catch (Exception e) {
      failures.add(e);
    }
  }

  // For the dispatcher

  @Override
  public void startThread(Worker worker) {
    started.add(worker);
    startThread(() -> runner.runWorker(worker));
  }

  @Override
  public boolean wakeTimer() {
    return true;
  }

  @Override
  public void notifyLoss(Task lost) {
    lost.completeFuture();
    lossesTold.incrementAndGet();
  }

  @Override
  public void runPauseCallback(Runnable callback) {
    callback.run();
  }

  @Override
  public void onSecondEnd(SecondStats second, long endedAt) {}

  @Override
  public void onTerminated() {
    threadBodies.add(NO_MORE);
  }
}
