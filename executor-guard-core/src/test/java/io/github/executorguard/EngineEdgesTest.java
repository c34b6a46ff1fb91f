package io.github.executorguard;

import static io.github.executorguard.Rig.reasonOf;
import static io.github.executorguard.Rig.refusalOf;
import static io.github.executorguard.Rig.settle;
import static io.github.executorguard.Rig.sized;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.i18n.LocaleContextHolder;

/** Rare meetings of two features, at which a promise is easily broken. */
class EngineEdgesTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aCompletionServiceIsRefusedByThrowingAndNeverLeftWaiting() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 0).rejection(Rejection.DROP));
    rig.fill(pool, 1);
    List<Callable<String>> tasks = List.of(() -> "never");

    assertThat(refusalOf(() -> pool.getThreadPoolExecutor().invokeAny(tasks)))
        .isEqualTo(Reason.FULL);
  }

  @Test
  void dropOldestSparesOnlyTheTaskOfAThreadThatIsStarting() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 2).rejection(Rejection.DROP_OLDEST));
    pool.setThreadFactory(
        body ->
            new Thread(
                () -> {
                  rig.holdStubbornly();
                  body.run();
                }));

    List<CompletableFuture<Void>> futures =
        Stream.generate(() -> pool.submitCompletable(() -> {})).limit(4).toList();

    assertThat(futures).map(Future::isDone).containsExactly(false, true, false, false);
  }

  @Test
  void oneItemsCallbackReachesNoOtherItemOfItsBatch() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 10));
    Batcher<Integer> batcher = pool.batching(5, items -> {});
    pool.stop();
    batcher.add(1).thenRun(EngineEdgesTest::interruptAndThrowTheUnprintable);
    CompletableFuture<Boolean> sibling = batcher.add(2).thenApply(done -> Thread.interrupted());

    pool.start();
    settle(pool);

    assertThat(sibling).isCompletedWithValue(false);
  }

  private static void interruptAndThrowTheUnprintable() {
    Thread.currentThread().interrupt();
    throw new IllegalStateException() {
      @Override
      public String getMessage() {
        throw new UnsupportedOperationException();
      }
    };
  }

  @Test
  void aTasksLocaleDoesNotReachTheNext() throws Exception {
    GuardedExecutor pool = rig.pool(sized(1, 1, 10));
    pool.submit(() -> LocaleContextHolder.setLocale(Locale.KOREA)).get();

    assertThat(pool.submit(LocaleContextHolder::getLocaleContext).get()).isNull();
  }

  @Test
  void aDeadlockIsSeenThroughATaskThatAWorkerRunsAsACaller() throws Exception {
    GuardedExecutor pool = rig.pool(sized(1, 1, 1).rejection(Rejection.CALLER_RUNS));

    Future<Future<String>> child =
        pool.submit(
            () -> {
              Future<String> queued = pool.submit(() -> "child");
              pool.submit(() -> queued.get());
              return queued;
            });

    assertThat(reasonOf(child.get())).isEqualTo(Reason.DEADLOCK);
  }

  @Test
  void aPoolIsNotIdleUntilItsListenersHaveHeardOfALoss() {
    GuardedExecutor pool = rig.timed(sized(1, 1, 1).timeout(ofHours(1)));
    pool.addLossListener(lost -> rig.holdStubbornly());
    pool.stop();
    pool.execute(() -> {});

    rig.pass(ofHours(1));

    assertThat(pool.snapshot().unfinished()).isZero();
    assertThat(pool.awaitIdle(ofMillis(200))).isFalse();
  }

  @Test
  void aTaskWithNoTimeLeftDoesNotStart() {
    GuardedExecutor pool = rig.timed(sized(1, 1, 1).timeout(ofHours(1)));
    pool.stop();
    pool.execute(() -> {});
    rig.clock.advance(ofHours(1));

    pool.start();
    settle(pool);

    assertThat(rig.tasks("dropped", "expired")).isOne();
  }

  @Test
  void aFullAdaptiveQueueEvictsOnlyOnceItHasStoodForATimeout() {
    GuardedExecutor pool =
        rig.timed(sized(1, 1, 2).timeout(ofHours(2)).queueOrder(QueueOrder.ADAPTIVE));
    pool.execute(rig::holdStubbornly);
    await().until(() -> pool.getActiveCount() == 1);
    pool.execute(() -> {});
    rig.pass(ofHours(1));
    Future<?> older = pool.submit(() -> {});
    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.FULL);

    rig.pass(ofHours(1));
    pool.execute(() -> {});
    pool.execute(() -> {});

    assertThat(reasonOf(older)).isEqualTo(Reason.EVICTED);
  }

  @Test
  void aLargerThreadsFirstPoolStartsThreadsForWhatIsQueued() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 10).growth(Growth.THREADS_FIRST));
    rig.fill(pool, 3);

    pool.setMaxPoolSize(5);

    assertThat(pool.getPoolSize()).isEqualTo(3);
  }
}
