package io.github.executorguard;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/**
 * Makes pools for a test, holds their workers on a gate, and afterwards checks that every pool
 * comes to rest with its outcomes adding up and every held task's future complete.
 */
public final class PoolFixture implements BeforeEachCallback, AfterEachCallback {
  static final Duration MAX_WAIT = ofSeconds(Long.getLong("maxWaitSeconds", 60));

  static {
    Awaitility.setDefaultPollDelay(Duration.ZERO);
    Awaitility.setDefaultPollInterval(ofMillis(2));
    Awaitility.setDefaultTimeout(MAX_WAIT);
  }

  final MeterRegistry registry = new SimpleMeterRegistry();
  final ManualClock clock = new ManualClock();
  final List<LostTask> lost = new CopyOnWriteArrayList<>();
  final List<String> log = new CopyOnWriteArrayList<>();

  private Set<Thread> olderThreads;
  private final List<GuardedExecutor> pools = new ArrayList<>();
  private final List<Future<?>> futures = new CopyOnWriteArrayList<>();
  private final CountDownLatch gate = new CountDownLatch(1);
  private final Logger logger = (Logger) LoggerFactory.getLogger(GuardedExecutor.class);
  private final AppenderBase<ILoggingEvent> appender =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          log.add(event.getFormattedMessage());
        }
      };

  public static PoolProfile.Builder sized(int core, int max, int queue) {
    return PoolProfile.builder("pool").coreSize(core).maxSize(max).queueCapacity(queue);
  }

  /** Returns a pool on the real clock, with its meters bound and its losses recorded. */
  GuardedExecutor pool(PoolProfile.Builder settings) {
    return watch(new GuardedExecutor(settings.build()));
  }

  /** Returns a pool on {@link #clock}, for which time passes only through {@link #pass}. */
  GuardedExecutor timed(PoolProfile.Builder settings) {
    return watch(new GuardedExecutor(settings.build(), clock));
  }

  /** Returns a pool without the recording listener, for tests that lose very many tasks. */
  GuardedExecutor bare(PoolProfile.Builder settings) {
    return adopt(new GuardedExecutor(settings.build(), clock));
  }

  private GuardedExecutor watch(GuardedExecutor pool) {
    pool.addLossListener(lost::add);
    return adopt(pool);
  }

  private GuardedExecutor adopt(GuardedExecutor pool) {
    pool.initialize();
    pool.bindTo(registry);
    pools.add(pool);
    return pool;
  }

  void pass(Duration time) {
    clock.advance(time);
    pools.forEach(pool -> pool.engine.dispatcher().expire());
  }

  /** Waits on the gate until it opens or the thread is interrupted. */
  String hold() throws InterruptedException {
    gate.await();
    return "released";
  }

  /** Waits on the gate, ignoring interrupts. */
  void holdUninterruptibly() {
    awaitUninterruptibly(gate);
  }

  public static void awaitUninterruptibly(CountDownLatch latch) {
    while (latch.getCount() > 0) {
      try {
        latch.await();
      } catch (InterruptedException ignored) {
        // The test needs a task that ignores interrupts.
      }
    }
  }

  /** Returns what the listener has heard, once that is this many losses. */
  @CanIgnoreReturnValue
  List<LostTask> awaitLost(int count) {
    await().until(() -> lost.size() >= count);
    return lost;
  }

  void release() {
    gate.countDown();
  }

  /** Submits tasks that wait on the gate, and returns when every worker has one. */
  @CanIgnoreReturnValue
  List<CompletableFuture<String>> fill(GuardedExecutor pool, int tasks) {
    List<CompletableFuture<String>> added = new ArrayList<>();
    for (int i = 0; i < tasks; i++) {
      added.add(pool.submitCompletable(this::hold));
    }
    futures.addAll(added);
    await()
        .until(() ->
            pool.getActiveCount() == Math.min(pool.getPoolSize(), pool.snapshot().unfinished()));
    return added;
  }

  /** Runs the action on a thread of its own. */
  static <T> Future<T> elsewhere(Callable<T> action) {
    FutureTask<T> future = new FutureTask<>(action);
    new Thread(future, "caller").start();
    return future;
  }

  double meter(String name, String... tags) {
    return registry.get(name).tags(tags).meters().stream()
        .mapToDouble(meter -> meter.measure().iterator().next().getValue())
        .sum();
  }

  double tasks(String outcome, String reason) {
    return meter("executor.guard.tasks", "outcome", outcome, "reason", reason);
  }

  static void settle(GuardedExecutor pool) {
    assertThat(pool.awaitIdle(MAX_WAIT)).as("%s is idle", pool).isTrue();
  }

  static Throwable failureOf(Future<?> future) {
    Throwable thrown = catchThrowable(() -> future.get(MAX_WAIT.toSeconds(), SECONDS));
    assertThat(thrown).isInstanceOf(ExecutionException.class);
    return thrown.getCause();
  }

  static Reason reasonOf(Future<?> future) {
    return ((PoolRejectedException) failureOf(future)).reason();
  }

  static Reason refusalOf(org.assertj.core.api.ThrowableAssert.ThrowingCallable submission) {
    Throwable thrown = catchThrowable(submission);
    assertThat(thrown).isInstanceOf(PoolRejectedException.class);
    return ((PoolRejectedException) thrown).reason();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    olderThreads = Thread.getAllStackTraces().keySet();
    appender.start();
    logger.addAppender(appender);
  }

  @Override
  public void afterEach(ExtensionContext context) throws InterruptedException {
    release();
    logger.detachAppender(appender);
    for (GuardedExecutor pool : pools) {
      pool.start();
      settle(pool);
      PoolSnapshot atRest = pool.snapshot();
      assertThat(List.of(atRest.active(), atRest.queued(), atRest.heldCallers())).containsOnly(0);
      assertThat(atRest.unfinished()).isZero();
      pool.shutdown();
      assertThat(pool.getThreadPoolExecutor().awaitTermination(MAX_WAIT.toSeconds(), SECONDS))
          .isTrue();
    }
    assertThat(futures).allMatch(Future::isDone);
    // A late line must not reach the next test's log. The timer starts the threads that write some.
    joinThreads("executor-guard-timer-");
    joinThreads("executor-guard-callbacks-");
  }

  private void joinThreads(String prefix) throws InterruptedException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith(prefix) && !olderThreads.contains(thread)) {
        thread.join(1000); // those of a pool that the test left open never end
      }
    }
  }
}
