package io.github.executorguard;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.Envelope.Kind;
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
 * One run of a race: a pool's real engine on threads that the {@link Checker} schedules.
 *
 * <p>A script arranges the pool and names what its clients do at once. The last client to end waits
 * for every future and only then closes the pool, so a lost wake-up is a hang, which the checker
 * reports. After every run the counts must match what the callers saw. The public methods are the
 * checker's, which does not watch {@link #setUp} and {@link #judge}.
 */
public final class Race implements Effects {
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
  private final Queue<Worker> hired = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> alarms = new ConcurrentLinkedQueue<>();
  private final Queue<CompletableFuture<?>> futures = new ConcurrentLinkedQueue<>();
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
  private final List<Step> checks = new ArrayList<>();
  private final CountDownLatch clientsDone = new CountDownLatch(1);
  private final AtomicInteger clientsLeft = new AtomicInteger();
  private final AtomicInteger rejections = new AtomicInteger();
  private final AtomicInteger lossesTold = new AtomicInteger();

  Dispatcher dispatcher;
  private Intake intake;
  private TaskRunner runner;
  private Announcer announcer;
  private HeldCallers callers;
  private List<Step> clients;

  // For scripts

  void pool(PoolProfile profile) {
    Timings timings = new Timings();
    dispatcher = new Dispatcher(profile, clock::monotonicTime, this);
    callers = new HeldCallers(dispatcher::profile);
    announcer =
        new Announcer(
            profile.name(),
            new PoolMeters(dispatcher, callers, timings),
            new StormLog(dispatcher, this),
            new Relay(this::startThread));
    announcer.addListener(lost -> lossesTold.incrementAndGet());
    runner = new TaskRunner(dispatcher, timings);
    intake = new Intake(dispatcher, runner, callers, announcer);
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
    try {
      return track(intake.submit(Kind.CALLABLE, task, "task"));
    } catch (PoolRejectedException e) {
      rejections.incrementAndGet();
      return null;
    }
  }

  CompletableFuture<String> submit() {
    return submit(() -> "done");
  }

  /** Submits a task that keeps its slot until every client has ended. */
  CompletableFuture<String> submitHeld() {
    return submit(
        () -> {
          clientsDone.await();
          return "done";
        });
  }

  <T> CompletableFuture<T> track(CompletableFuture<T> future) {
    futures.add(future);
    return future;
  }

  Intake intake() {
    return intake;
  }

  /** Has the hired workers reach the queue now, which brings the race closer to its start. */
  void workersArrive() {
    hired.forEach(dispatcher::take);
  }

  /** Moves the clock, and rings the oldest alarm. */
  void ringAfter(Duration time) {
    clock.advance(time);
    requireNonNull(alarms.poll(), "No alarm was set").run();
  }

  void startThread(Runnable body) {
    threadBodies.add(body);
  }

  long count(Fate fate) {
    return dispatcher.ledger.of(fate);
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
    Checker.watchTheEngine();
    rehearse(script);
  }

  void rehearse(Script script) {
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
    attempt(
        () -> {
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
    judge();
  }

  private void judge() {
    checks.forEach(this::attempt);
    Counts counts = dispatcher.ledger.counts();
    expect(counts.submitted() == futures.size() + rejections.get(), "every task is counted");
    expect(counts.sum(fate -> true) == counts.submitted(), "every task has one outcome");
    expect(counts.sum(Fate::isLoss) == lossesTold.get(), "every loss is told once");
    expect(
        counts.sum(fate -> fate.outcome == Outcome.REJECTED) == rejections.get(),
        "the rejected are those whose call threw");
    expect(
        counts.of(Fate.CANCELLED) == futures.stream().filter(f -> f.isCancelled()).count(),
        "the cancelled are those whose future says so");
    expect(
        counts.of(Fate.COMPLETED)
            == futures.stream().filter(f -> !f.isCompletedExceptionally()).count(),
        "the completed are those whose future has a result");
    Ledger gauges = dispatcher.ledger;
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
  public void launch(Worker worker) {
    hired.add(worker);
    startThread(() -> runner.serve(worker));
  }

  @Override
  public boolean schedule(Runnable action, long delayNanos) {
    return alarms.add(action);
  }

  @Override
  public void announce(Envelope lost, Runnable done) {
    announcer.announceHere(lost);
    done.run();
  }

  @Override
  public void terminated() {
    threadBodies.add(NO_MORE);
  }
}
