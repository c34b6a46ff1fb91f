package io.github.executorguard;

import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.internal.dispatch.Simulation;
import io.github.executorguard.internal.dispatch.Simulation.Result;
import io.github.executorguard.internal.dispatch.Simulation.Spread;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ten threads, 20 ms tasks and a 500 ms timeout, unless a test says otherwise. */
class AdaptiveOrderTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private static PoolProfile.Builder settings(QueueOrder order, int queue) {
    return PoolFixture.sized(10, 10, queue).timeout(ofMillis(500)).queueOrder(order);
  }

  private static Simulation warmedUp(PoolProfile.Builder settings, Spread spread) {
    return new Simulation(settings.build(), spread, 42).then(1_000, 400, 20, 0);
  }

  private static Simulation adaptive(Spread spread) {
    return warmedUp(settings(QueueOrder.ADAPTIVE, 1_000), spread);
  }

  @ParameterizedTest
  @CsvSource({
    "steady, 400, 20, 0",
    "bursts, 100, 20, 200",
    "overload, 1000, 20, 0",
    "mild overload, 600, 20, 0",
    "slowdown, 400, 200, 0"
  })
  void answersNearlyAllThatCanBeAnswered(String shape, int perSecond, int taskMillis, int burst) {
    for (Spread spread : Spread.values()) {
      assertThat(adaptive(spread).then(10_000, perSecond, taskMillis, burst).run().share())
          .as("%s, %s", shape, spread)
          .isGreaterThan(0.95);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 1_000})
  void underOverloadAnswersComeAsFastAsTheTaskAllows(int queue) {
    Result result =
        warmedUp(settings(QueueOrder.ADAPTIVE, queue), Spread.FIXED)
            .then(5_000, 1_000, 20, 0)
            .run();

    assertThat(result.medianMillis()).isLessThan(25);
    assertThat(result.outOfOrder()).isPositive();
  }

  @Test
  void aBurstThatCanBeAnsweredStaysFifo() {
    Result result = adaptive(Spread.FIXED).then(10_000, 200, 20, 200).run();

    assertThat(result.outOfOrder()).isZero();
    assertThat(result.share()).isEqualTo(1);
  }

  @Test
  void recoversAndReturnsToFifoAfterEveryTaskHasTimedOut() {
    Result result =
        adaptive(Spread.FIXED)
            .then(3_000, 400, 5_000, 0)
            .then(1_000, 400, 20, 0)
            .then(4_000, 100, 20, 200)
            .run();

    assertThat(result.share()).isEqualTo(1);
    assertThat(result.outOfOrder()).isZero();
  }

  @Test
  void aRealPoolShedsAndCountsWhatCannotFinish() {
    GuardedExecutor pool =
        fixture.timed(
            PoolFixture.sized(1, 1, 10).timeout(ofSeconds(100)).queueOrder(QueueOrder.ADAPTIVE));
    CompletableFuture<String> slow = fixture.fill(pool, 1).get(0);
    CompletableFuture<String> hopeless = pool.submitCompletable(() -> "shed");
    CompletableFuture<String> stage = CompletableFuture.supplyAsync(() -> "never shed", pool);
    fixture.pass(ofSeconds(60));
    CompletableFuture<String> fresh = pool.submitCompletable(() -> "fresh");
    fixture.release();

    assertThat(List.of(slow.join(), stage.join(), fresh.join()))
        .containsExactly("released", "never shed", "fresh");
    assertThat(PoolFixture.reasonOf(hopeless)).isEqualTo(Reason.SHED);
    assertThat(fixture.tasks("dropped", "shed")).isOne();
  }

  @Test
  void aFullAdaptiveQueueEvictsOnlyOnceItHasStoodForATimeout() {
    GuardedExecutor pool =
        fixture.timed(sized(1, 1, 2).timeout(ofHours(2)).queueOrder(QueueOrder.ADAPTIVE));
    pool.execute(fixture::holdUninterruptibly);
    await().until(() -> pool.getActiveCount() == 1);
    pool.submit(() -> {});
    fixture.pass(ofHours(1));
    Future<?> older = pool.submit(() -> {});
    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.FULL);

    fixture.pass(ofHours(1));
    pool.submit(() -> {});
    pool.submit(() -> {});

    assertThat(reasonOf(older)).isEqualTo(Reason.EVICTED);
  }

  @Test
  void anOverloadedQueueNeverEvictsOrShedsAPlainRunnable() {
    GuardedExecutor pool =
        fixture.timed(sized(1, 1, 2).timeout(ofHours(1)).queueOrder(QueueOrder.ADAPTIVE));
    pool.execute(fixture::holdUninterruptibly);
    await().until(() -> pool.getActiveCount() == 1);
    AtomicInteger ran = new AtomicInteger();
    pool.execute(ran::incrementAndGet);
    pool.execute(ran::incrementAndGet);
    fixture.pass(ofHours(3));

    assertThat(refusalOf(() -> pool.submit(() -> {}))).isEqualTo(Reason.FULL);
    fixture.release();
    settle(pool);
    assertThat(ran).hasValue(2);
  }
}
