package io.github.executorguard;

import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.internal.lifecycle.Drain;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.context.support.GenericApplicationContext;

/**
 * Accepted work runs before the beans that it needs go, whatever the application does as it closes.
 */
class ClosingTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();
  private final GenericApplicationContext context = new GenericApplicationContext();
  private final GuardedExecutor pool = fixture.pool(sized(1, 1, 1000));
  private final List<String> events = new CopyOnWriteArrayList<>();

  private static final class Service implements SmartLifecycle {
    private final int phase;
    private final Runnable onStart;
    private final Runnable onStop;
    private volatile boolean running;

    Service(int phase, Runnable onStart, Runnable onStop) {
      this.phase = phase;
      this.onStart = onStart;
      this.onStop = onStop;
    }

    @Override
    public int getPhase() {
      return phase;
    }

    @Override
    public boolean isRunning() {
      return running;
    }

    @Override
    public void start() {
      running = true;
      onStart.run();
    }

    @Override
    public void stop() {
      running = false;
      onStop.run();
    }
  }

  @BeforeEach
  void declarePool() {
    context.registerBean("pool", GuardedExecutor.class, () -> pool);
  }

  private void onStop(String name, int phase, Runnable action, String... dependsOn) {
    context.registerBean(
        name,
        Service.class,
        () -> new Service(phase, () -> {}, action),
        bean -> bean.setDependsOn(dependsOn));
  }

  private void onDestroy(String name, DisposableBean action, String... dependsOn) {
    context.registerBean(
        name, DisposableBean.class, () -> action, bean -> bean.setDependsOn(dependsOn));
  }

  /** Submits a task that ends only once this thread waits for it. */
  private void submitUntilAwaited(String event) {
    Thread closing = Thread.currentThread();
    pool.execute(() -> awaitDrainOn(closing, event));
  }

  private void awaitDrainOn(Thread closing, String event) {
    await()
        .until(() ->
            Stream.of(closing.getStackTrace())
                .anyMatch(frame ->
                    frame.getClassName().equals(Drain.class.getName())
                        && frame.getMethodName().equals("poll")));
    events.add(event);
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MAX_VALUE, GuardedExecutor.DEFAULT_PHASE, 0, Integer.MIN_VALUE})
  void acceptedWorkRunsBeforeABeanOfAnyPhaseStops(int phase) {
    onStop("dependent", phase, () -> events.add("stopped"), "pool");
    onStop("independent", phase, () -> events.add("stopped"));
    context.refresh();
    submitUntilAwaited("ran");

    context.close();

    assertThat(events).containsExactly("ran", "stopped", "stopped");
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MAX_VALUE, 0, Integer.MIN_VALUE})
  void whatABeanSubmitsAsItStopsRunsBeforeTheNextBeanStops(int phase) {
    onStop("client", phase, () -> events.add("client stopped"));
    onStop("consumer", phase, () -> submitUntilAwaited("ran"), "client");
    context.refresh();

    context.close();

    assertThat(events).containsExactly("ran", "client stopped");
  }

  @Test
  void whatABeanSubmitsAsItIsDestroyedRunsBeforeTheNextBeanIs() {
    onDestroy("store", () -> events.add("store destroyed"));
    onDestroy("buffer", () -> submitUntilAwaited("ran"), "store", "pool");
    context.refresh();

    context.close();

    assertThat(events).containsExactly("ran", "store destroyed");
    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.SHUTDOWN);
  }

  @Test
  void aTasksChildrenRunBeforeTheFirstBeanStops() {
    onStop("client", Integer.MAX_VALUE, () -> events.add("stopped"));
    context.refresh();
    Thread closing = Thread.currentThread();
    submitUntilAwaited("first");
    pool.execute(() -> pool.execute(() -> awaitDrainOn(closing, "child")));

    context.close();

    assertThat(events).containsExactly("first", "child", "stopped");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theCloseEventMayBeLateOrMissing(boolean late) {
    if (late) {
      SimpleApplicationEventMulticaster multicaster =
          new SimpleApplicationEventMulticaster(context.getBeanFactory());
      multicaster.setTaskExecutor(pool);
      context.getBeanFactory().registerSingleton("applicationEventMulticaster", multicaster);
    } else {
      context.addApplicationListener(
          (ApplicationListener<ContextClosedEvent>)
              event -> {
                throw new IllegalStateException("as planned");
              });
    }
    onStop("client", 0, () -> events.add("stopped"));
    context.refresh();
    submitUntilAwaited("ran");

    context.close();

    assertThat(events).containsExactly("ran", "stopped");
  }

  @Test
  void aFailedStartDrainsBeforeAnyBeanIsDestroyed() {
    onDestroy("store", () -> events.add("destroyed"));
    context.registerBean(
        "broken",
        Object.class,
        () -> {
          submitUntilAwaited("ran");
          throw new IllegalStateException("as planned");
        });

    assertThatThrownBy(context::refresh).hasRootCauseMessage("as planned");
    assertThat(events).containsExactly("ran", "destroyed");
  }

  @Test
  void aLoopThatEndsWhenItsOwnerStopsIsNotWaitedForBeforeThat() {
    context.registerBean(
        Service.class, () -> new Service(0, () -> pool.submit(fixture::hold), fixture::release));
    context.refresh();

    context.close();

    assertThat(fixture.tasks("completed", "none")).isOne();
  }

  @Test
  void aTaskThatSubmitsItselfUntilItsOwnerStopsIsNotWaitedForBeforeThat() {
    AtomicBoolean stopped = new AtomicBoolean();
    onStop("poller", 0, () -> stopped.set(true));
    context.refresh();
    pool.execute(
        new Runnable() {
          @Override
          public void run() {
            if (!stopped.get()) {
              pool.execute(this);
            }
          }
        });

    context.close();

    assertThat(fixture.lost).isEmpty();
  }

  @Test
  void allStepsShareOneDeadlineAndNothingStartsAfterIt() {
    onStop("client", 0, () -> events.add(refusalOf(() -> pool.execute(() -> {})).name()));
    context.refresh();
    PoolGroup.of(context).setShutdownTimeout(ofMillis(50));
    List<CompletableFuture<String>> accepted = fixture.fill(pool, 3);

    context.close();

    assertThat(accepted).extracting(PoolFixture::reasonOf).containsOnly(Reason.SHUTDOWN);
    assertThat(events).containsExactly("SHUTDOWN");
  }

  @Test
  void aBacklogThatOutlastsTheTimeoutLeavesTheOtherPoolsOpenWhileServersStop() {
    // Its clock stands still, so its task never counts as a loop.
    GuardedExecutor backlogged = fixture.timed(sized(1, 1, 10));
    context.registerBean("backlogged", GuardedExecutor.class, () -> backlogged);
    onStop(
        "server",
        Integer.MAX_VALUE,
        () -> events.add(pool.submitCompletable(() -> "served").join()));
    context.refresh();
    PoolGroup.of(context).setShutdownTimeout(ofMillis(200));
    List<CompletableFuture<String>> backlog = fixture.fill(backlogged, 3);

    context.close();

    assertThat(events).containsExactly("served");
    assertThat(backlog).extracting(PoolFixture::reasonOf).containsOnly(Reason.SHUTDOWN);
  }

  @Test
  void aTaskThatClosesTheContextIsNotWaitedForOrInterruptedAndItsQueueStillRuns() throws Exception {
    onDestroy("store", () -> events.add("destroyed"));
    context.refresh();
    PoolGroup.of(context).setShutdownTimeout(ofHours(1));
    Future<Boolean> closing =
        pool.submit(() -> {
          pool.execute(() -> events.add("queued behind it"));
          context.close();
          return Thread.interrupted();
        });

    assertThat(closing.get()).isFalse();
    assertThat(events).containsExactly("queued behind it", "destroyed");
  }

  @Test
  void removingOneBeanOfARunningContextWaitsForNothing() {
    onDestroy("temporary", () -> events.add("destroyed"));
    context.refresh();
    fixture.fill(pool, 1);

    context.removeBeanDefinition("temporary");

    assertThat(events).containsExactly("destroyed");
    assertThat(pool.isRunning()).isTrue();
  }

  @Test
  void theOrderOfAnExplicitStopAndStartIsUnchanged() {
    for (int phase : List.of(5, -5, Integer.MAX_VALUE)) {
      context.registerBean(
          "phase" + phase,
          Service.class,
          () -> new Service(phase, () -> events.add("+" + phase), () -> events.add("-" + phase)));
    }
    context.refresh();
    events.clear();

    context.stop();
    context.start();

    assertThat(events).containsExactly("-2147483647", "-5", "--5", "+-5", "+5", "+2147483647");
  }

  @Test
  void removingOneBeanDuringTheStartWaitsForNothing() {
    onDestroy("temporary", () -> events.add("destroyed"));
    context.registerBean(
        "remover",
        Object.class,
        () -> {
          fixture.fill(pool, 1);
          context.removeBeanDefinition("temporary");
          return "removed";
        });

    context.refresh();

    assertThat(events).containsExactly("destroyed");
    assertThat(pool.isRunning()).isTrue();
  }

  @Test
  void aChainOfStagesRunsBeforeTheFirstBeanStops() {
    onStop("client", Integer.MAX_VALUE, () -> events.add("stopped"));
    context.refresh();
    Thread closing = Thread.currentThread();
    CompletableFuture<Void> chain =
        CompletableFuture.runAsync(() -> awaitDrainOn(closing, "step"), pool);
    for (int i = 0; i < 5; i++) {
      chain = chain.thenRunAsync(() -> awaitDrainOn(closing, "step"), pool);
    }

    context.close();

    assertThat(events).hasSize(7).endsWith("stopped");
  }

  @Test
  void aLoopThatBeganAfterTheStartCostsTimeButNoTask() {
    onStop("container", Integer.MAX_VALUE, fixture::release);
    context.refresh();
    PoolGroup.of(context).setShutdownTimeout(ofSeconds(4));
    List<CompletableFuture<String>> loopAndQueued = fixture.fill(pool, 2);

    context.close();

    assertThat(loopAndQueued).map(CompletableFuture::join).containsOnly("released");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aListenerOrACallbackThatClosesTheContextIsNotWaitedFor(boolean listener) {
    onDestroy("store", () -> events.add("destroyed"));
    context.refresh();
    PoolGroup.of(context).setShutdownTimeout(ofHours(1));
    pool.reconfigure(settings -> settings.timeout(ofMillis(1)));
    pool.stop();
    if (listener) {
      pool.addLossListener(lost -> context.close());
    }

    pool.submitCompletable(fixture::hold)
        .whenComplete((result, failure) -> {
          if (!listener) {
            context.close();
          }
        });

    await().until(() -> events.contains("destroyed"));
  }
}
