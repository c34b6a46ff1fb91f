package io.github.executorguard;

import static io.github.executorguard.Rig.failureOf;
import static io.github.executorguard.Rig.refusalOf;
import static io.github.executorguard.Rig.settle;
import static io.github.executorguard.Rig.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TimeoutTest {
  @RegisterExtension final Rig rig = new Rig();

  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  private static void assertTimedOut(Future<?> future, Duration queued, Duration ran) {
    assertThat(failureOf(future))
        .isInstanceOfSatisfying(
            PoolTimeoutException.class,
            e ->
                assertThat(List.<Object>of(e.pool(), e.timeQueued(), e.timeRun()))
                    .containsExactly("pool", queued, ran));
  }

  private void occupyStubbornly(GuardedExecutor pool) {
    pool.execute(rig::holdStubbornly);
    await().until(() -> pool.getActiveCount() == 1);
  }

  @ParameterizedTest
  @EnumSource
  void aQueuedTaskFailsByItselfAndNeverStarts(Way way) {
    GuardedExecutor pool = rig.pool(sized(1, 1, 1).timeout(ofMillis(100)));
    CompletableFuture.runAsync(rig::holdStubbornly, pool);
    AtomicBoolean started = new AtomicBoolean();
    Future<?> future = way.submit(pool, () -> started.set(true));

    await().until(() -> rig.lost.size() == 1);
    assertThat(future == null || future.isDone()).isTrue();
    assertThat(pool.getQueueSize()).isZero();
    rig.release();
    settle(pool);
    assertThat(started).isFalse();
    assertThat(rig.tasks("dropped", "expired")).isOne();
  }

  @Test
  void theTimeoutCoversQueueWaitAndRunTime() {
    GuardedExecutor pool = rig.timed(sized(1, 1, 2).timeout(TIMEOUT));
    List<CompletableFuture<String>> futures = rig.fill(pool, 3);
    rig.pass(Duration.ofMinutes(4));
    futures.get(0).cancel(true);
    await().until(() -> pool.getQueueSize() == 1 && pool.getActiveCount() == 1);

    rig.pass(Duration.ofMinutes(6).minusNanos(1));
    assertThat(pool.snapshot().unfinished()).isEqualTo(2);
    rig.pass(Duration.ofNanos(1));

    assertTimedOut(futures.get(1), Duration.ofMinutes(4), Duration.ofMinutes(6));
    assertTimedOut(futures.get(2), TIMEOUT, Duration.ZERO);
    assertThat(failureOf(futures.get(1)))
        .hasMessage(
            "Pool 'pool' gave up on a task at its timeout of 600s: queued for 240000 ms, ran for 360000 ms.");
    settle(pool);
    assertThat(rig.tasks("abandoned", "timeout")).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aTaskThatIgnoresItsInterruptStaysActive(Way way) {
    GuardedExecutor pool = rig.timed(sized(1, 1, 0).timeout(TIMEOUT).droppedCounter("lost"));
    Future<?> future = way.submit(pool, rig::holdStubbornly);
    await().until(() -> pool.getActiveCount() == 1);
    rig.pass(TIMEOUT);

    await().until(() -> rig.lost.size() == 1);
    assertThat(future == null || future.isDone()).isTrue();
    assertThat(rig.tasks("abandoned", "timeout")).isOne();
    assertThat(rig.meter("lost")).isZero();
    assertThat(rig.meter("executor.guard.active")).isOne();
    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.FULL);
  }

  @Test
  void theInterruptCanBeSwitchedOff() {
    GuardedExecutor pool = rig.timed(sized(1, 1, 0).timeout(TIMEOUT).interruptOnTimeout(false));
    AtomicReference<String> ended = new AtomicReference<>();
    Future<?> future = pool.submit(() -> ended.getAndSet(rig.hold()));
    await().until(() -> pool.getActiveCount() == 1);
    rig.pass(TIMEOUT);

    assertTimedOut(future, Duration.ZERO, TIMEOUT);
    rig.release();
    settle(pool);
    assertThat(ended).hasValue("released");
  }

  @Test
  void aBorrowedCallerIsTimedButNeverInterrupted() {
    GuardedExecutor pool =
        rig.timed(sized(1, 1, 0).timeout(TIMEOUT).rejection(Rejection.CALLER_RUNS));
    occupyStubbornly(pool);
    Future<?> future = pool.submit(() -> rig.pass(TIMEOUT));

    assertThat(Thread.interrupted()).isFalse();
    assertTimedOut(future, Duration.ZERO, TIMEOUT);
  }

  @Test
  void aLateAlarmLetsNoLateTaskSucceedOrStart() {
    GuardedExecutor pool = rig.timed(sized(1, 1, 1).timeout(TIMEOUT));
    List<CompletableFuture<String>> futures = rig.fill(pool, 2);
    rig.clock.advance(TIMEOUT);
    rig.release();

    assertTimedOut(futures.get(0), Duration.ZERO, TIMEOUT);
    assertTimedOut(futures.get(1), TIMEOUT, Duration.ZERO);
  }

  @Test
  void slowCallbacksDelayNoOtherTimeout() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 50).timeout(ofMillis(50)));
    CompletableFuture.runAsync(rig::holdStubbornly, pool);
    Thread self = Thread.currentThread();
    List<CompletableFuture<?>> futures = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      CompletableFuture<?> future = pool.submitCompletable(() -> {});
      future.whenComplete(
          (value, failure) -> {
            if (!self.equals(Thread.currentThread())) {
              rig.holdStubbornly();
            }
          });
      futures.add(future);
    }

    await().until(() -> futures.stream().allMatch(Future::isDone));
    await().until(pool.submit(() -> {})::isDone);
    assertThat(rig.tasks("dropped", "expired")).isEqualTo(21);
  }

  @Test
  void aLongQueueExpiresWhole() {
    GuardedExecutor pool = rig.bare(sized(1, 1, 50_000).timeout(TIMEOUT));
    occupyStubbornly(pool);
    List<CompletableFuture<Void>> futures =
        Stream.generate(() -> pool.submitCompletable(() -> {})).limit(50_000).toList();
    rig.pass(TIMEOUT);

    await().until(() -> futures.stream().allMatch(CompletableFuture::isCompletedExceptionally));
    assertThat(rig.tasks("dropped", "expired")).isEqualTo(50_000);
  }

  @Test
  void aForeignStageHasNoTimeout() {
    GuardedExecutor pool = rig.timed(sized(1, 1, 2).timeout(TIMEOUT));
    occupyStubbornly(pool);
    CompletableFuture<Optional<Duration>> stage =
        CompletableFuture.supplyAsync(CurrentTask::timeLeft, pool);
    Future<?> behind = pool.submit(() -> {});
    rig.pass(TIMEOUT);

    assertTimedOut(behind, TIMEOUT, Duration.ZERO);
    rig.release();
    assertThat(stage.join()).isEmpty();
  }

  @Test
  void aTaskCanAskHowLongItHas() {
    GuardedExecutor pool = rig.timed(sized(1, 1, 1).timeout(TIMEOUT));
    rig.fill(pool, 1);
    List<Duration> left = new CopyOnWriteArrayList<>();
    pool.execute(
        () -> {
          left.add(CurrentTask.timeLeft().orElseThrow());
          rig.clock.advance(TIMEOUT);
          left.add(CurrentTask.timeLeft().orElseThrow());
        });
    rig.pass(Duration.ofMinutes(3));
    rig.release();
    settle(pool);

    assertThat(left).containsExactly(Duration.ofMinutes(7), ofMillis(1));
    assertThat(CurrentTask.timeLeft()).isEmpty();
  }

  @Test
  void aShorterTimeoutAppliesToNewTasksOnly() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 2).timeout(TIMEOUT));
    List<CompletableFuture<String>> earlier = rig.fill(pool, 2);
    pool.reconfigure(settings -> settings.timeout(ofMillis(20)));

    assertThat(failureOf(pool.submit(() -> {}))).isInstanceOf(PoolTimeoutException.class);
    assertThat(earlier).noneMatch(Future::isDone);
  }

  @Test
  void aBlockedCallerWaitsNoLongerThanItsTaskHas() {
    GuardedExecutor pool =
        rig.pool(
            sized(1, 1, 0)
                .timeout(ofMillis(20))
                .rejection(Rejection.BLOCK)
                .blockTimeout(Duration.ofHours(1)));
    CompletableFuture.runAsync(rig::holdStubbornly, pool);

    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.FULL);
  }
}
