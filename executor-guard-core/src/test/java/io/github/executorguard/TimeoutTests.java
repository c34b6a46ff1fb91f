package io.github.executorguard;

import static io.github.executorguard.PoolFixture.failureOf;
import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofHours;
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

class TimeoutTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  private static void assertTimedOut(Future<?> future, Duration queued, Duration ran) {
    assertThat(failureOf(future))
        .isInstanceOfSatisfying(
            PoolTimeoutException.class,
            e ->
                assertThat(List.<Object>of(e.pool(), e.timeQueued(), e.timeRun()))
                    .containsExactly("pool", queued, ran));
  }

  private void occupyUninterruptibly(GuardedExecutor pool) {
    pool.execute(fixture::holdUninterruptibly);
    await().until(() -> pool.getActiveCount() == 1);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "EXECUTE")
  void aQueuedTaskFailsByItselfAndNeverStarts(SubmitMethod way) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 1));
    occupyUninterruptibly(pool);
    pool.reconfigure(settings -> settings.timeout(ofMillis(100)));
    AtomicBoolean started = new AtomicBoolean();
    Future<?> future = way.submit(pool, () -> started.set(true));

    await().until(future::isDone);
    assertThat(pool.getQueueSize()).isZero();
    fixture.release();
    settle(pool);
    assertThat(started).isFalse();
    assertThat(fixture.tasks("dropped", "expired")).isOne();
  }

  @Test
  void theTimeoutCoversQueueWaitAndRunTime() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 2).timeout(TIMEOUT));
    List<CompletableFuture<String>> futures = fixture.fill(pool, 3);
    fixture.pass(Duration.ofMinutes(4));
    futures.get(0).cancel(true);
    await().until(() -> pool.getQueueSize() == 1 && pool.getActiveCount() == 1);

    fixture.pass(Duration.ofMinutes(6).minusNanos(1));
    assertThat(pool.snapshot().unfinished()).isEqualTo(2);
    fixture.pass(Duration.ofNanos(1));

    assertTimedOut(futures.get(1), Duration.ofMinutes(4), Duration.ofMinutes(6));
    assertTimedOut(futures.get(2), TIMEOUT, Duration.ZERO);
    assertThat(failureOf(futures.get(1)))
        .hasMessage(
            "Pool 'pool' gave up on a task at its timeout of 600s: queued for 240000 ms, ran for 360000 ms.");
    settle(pool);
    assertThat(fixture.tasks("abandoned", "timeout")).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aTaskThatIgnoresItsInterruptStaysActive(SubmitMethod way) {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 0).timeout(TIMEOUT).droppedCounter("lost"));
    Future<?> future = way.submit(pool, fixture::holdUninterruptibly);
    await().until(() -> pool.getActiveCount() == 1);
    fixture.pass(TIMEOUT);

    await().until(() -> fixture.lost.size() == 1 && (future == null || future.isDone()));
    assertThat(fixture.tasks("abandoned", "timeout")).isOne();
    assertThat(fixture.meter("lost")).isZero();
    assertThat(fixture.meter("executor.guard.active")).isOne();
    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.FULL);
  }

  @Test
  void theInterruptCanBeSwitchedOff() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 0).timeout(TIMEOUT).interruptOnTimeout(false));
    AtomicReference<String> ended = new AtomicReference<>();
    Future<?> future = pool.submit(() -> ended.getAndSet(fixture.hold()));
    await().until(() -> pool.getActiveCount() == 1);
    fixture.pass(TIMEOUT);

    assertTimedOut(future, Duration.ZERO, TIMEOUT);
    fixture.release();
    settle(pool);
    assertThat(ended).hasValue("released");
  }

  @Test
  void aCallerThatRunsATaskIsTimedButNeverInterrupted() {
    GuardedExecutor pool =
        fixture.timed(sized(1, 1, 0).timeout(TIMEOUT).rejection(Rejection.CALLER_RUNS));
    occupyUninterruptibly(pool);
    Future<?> future = pool.submit(() -> fixture.pass(TIMEOUT));

    assertThat(Thread.interrupted()).isFalse();
    assertTimedOut(future, Duration.ZERO, TIMEOUT);
  }

  @Test
  void aLateAlarmLetsNoLateTaskSucceedOrStart() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 1).timeout(TIMEOUT));
    List<CompletableFuture<String>> futures = fixture.fill(pool, 2);
    fixture.clock.advance(TIMEOUT);
    fixture.release();

    assertTimedOut(futures.get(0), Duration.ZERO, TIMEOUT);
    assertTimedOut(futures.get(1), TIMEOUT, Duration.ZERO);
  }

  @Test
  void slowCallbacksDelayNoOtherTimeout() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 50).timeout(ofMillis(50)));
    CompletableFuture.runAsync(fixture::holdUninterruptibly, pool);
    Thread self = Thread.currentThread();
    List<CompletableFuture<?>> futures = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      CompletableFuture<?> future = pool.submitCompletable(() -> {});
      future.whenComplete((value, failure) -> {
        if (!self.equals(Thread.currentThread())) {
          fixture.holdUninterruptibly();
        }
      });
      futures.add(future);
    }

    await().until(() -> futures.stream().allMatch(Future::isDone));
    await().until(pool.submit(() -> {})::isDone);
    assertThat(fixture.tasks("dropped", "expired")).isEqualTo(21);
  }

  @Test
  void aLongQueueExpiresWhole() {
    GuardedExecutor pool = fixture.bare(sized(1, 1, 50_000).timeout(TIMEOUT));
    occupyUninterruptibly(pool);
    List<CompletableFuture<Void>> futures =
        Stream.generate(() -> pool.submitCompletable(() -> {})).limit(50_000).toList();
    fixture.pass(TIMEOUT);

    await().until(() -> futures.stream().allMatch(CompletableFuture::isCompletedExceptionally));
    assertThat(fixture.tasks("dropped", "expired")).isEqualTo(50_000);
  }

  @Test
  void aTaskCanAskHowLongItHas() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 1).timeout(TIMEOUT));
    fixture.fill(pool, 1);
    List<Duration> left = new CopyOnWriteArrayList<>();
    pool.submit(() -> {
      left.add(CurrentTask.timeLeft().orElseThrow());
      fixture.clock.advance(TIMEOUT);
      left.add(CurrentTask.timeLeft().orElseThrow());
    });
    fixture.pass(Duration.ofMinutes(3));
    fixture.release();
    settle(pool);

    assertThat(left).containsExactly(Duration.ofMinutes(7), ofMillis(1));
    assertThat(CurrentTask.timeLeft()).isEmpty();
  }

  @Test
  void aShorterTimeoutAppliesToNewTasksOnly() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 2).timeout(TIMEOUT));
    List<CompletableFuture<String>> earlier = fixture.fill(pool, 2);
    pool.reconfigure(settings -> settings.timeout(ofMillis(20)));

    assertThat(failureOf(pool.submit(() -> {}))).isInstanceOf(PoolTimeoutException.class);
    assertThat(earlier).noneMatch(Future::isDone);
  }

  @Test
  void aBlockedCallerWaitsNoLongerThanItsTaskHas() {
    GuardedExecutor pool =
        fixture.pool(
            sized(1, 1, 0)
                .timeout(ofMillis(20))
                .rejection(Rejection.BLOCK)
                .blockTimeout(Duration.ofHours(1)));
    CompletableFuture.runAsync(fixture::holdUninterruptibly, pool);

    assertThat(refusalOf(() -> pool.submit(() -> {}))).isEqualTo(Reason.FULL);
  }

  @Test
  void aPoolIsNotIdleUntilItsListenersHaveHeardOfALoss() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 1).timeout(ofHours(1)));
    pool.addLossListener(lost -> fixture.holdUninterruptibly());
    pool.stop();
    pool.submit(() -> {});

    fixture.pass(ofHours(1));

    assertThat(pool.snapshot().unfinished()).isZero();
    assertThat(pool.awaitIdle(ofMillis(200))).isFalse();
  }

  @Test
  void aTaskWithNoTimeLeftDoesNotStart() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 1).timeout(ofHours(1)));
    pool.stop();
    pool.submit(() -> {});
    fixture.clock.advance(ofHours(1));

    pool.start();
    settle(pool);

    assertThat(fixture.tasks("dropped", "expired")).isOne();
  }

  @Test
  void aRunnableThatCannotBeFailedWaitsAsLongAsItMustAndIsTimedFromItsStart() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 3).timeout(TIMEOUT));
    occupyUninterruptibly(pool);
    CompletableFuture<Optional<Duration>> plain = new CompletableFuture<>();
    pool.execute(() -> plain.complete(CurrentTask.timeLeft()));
    CompletableFuture<Optional<Duration>> stage =
        CompletableFuture.supplyAsync(CurrentTask::timeLeft, pool);
    Future<?> behind = pool.submit(() -> {});
    fixture.pass(TIMEOUT);

    assertTimedOut(behind, TIMEOUT, Duration.ZERO);
    fixture.release();
    assertThat(List.of(plain.join(), stage.join())).containsOnly(Optional.of(TIMEOUT));
  }
}
