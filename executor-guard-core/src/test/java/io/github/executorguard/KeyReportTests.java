package io.github.executorguard;

import static io.github.executorguard.Diagnosis.State.HEALTHY;
import static io.github.executorguard.Diagnosis.State.SATURATED;
import static io.github.executorguard.PoolFixture.sized;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Rejection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What an operator sees of keys. */
class KeyReportTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private static Supplier<String> inTurn(int keys) {
    AtomicInteger next = new AtomicInteger();
    return () -> "key" + next.getAndIncrement() % keys;
  }

  private static void assertNoMoreThreads(LoadFixture load, String cause) {
    Recommendation advice = load.report().recommendation();
    assertThat(advice.sizes()).as(advice.summary()).isNull();
    assertThat(advice.summary()).contains("More threads would not help", cause);
  }

  @Test
  void anOrderedKeyThatOverflowsBesideIdleThreadsIsNotToldToAddMore() {
    try (LoadFixture load = new LoadFixture(4, 4, 20, settings -> settings.ordered(true))) {
      load.keys(() -> "acme\nWARN");
      load.run(4, 50);
      load.assertState(SATURATED, "most of the work: 'acme?WARN'", "not for threads");
      assertNoMoreThreads(load, "one task at a time");

      load.run(14, 0);
      load.assertState(HEALTHY);
      assertNoMoreThreads(load, "one task at a time");
    }
  }

  @Test
  void norAreMoreCappedKeysThanTheReportShows() {
    try (LoadFixture load =
        new LoadFixture(16, 16, 500, settings -> settings.fair(true).maxThreadsPerKey(1))) {
      load.keys(inTurn(12));
      load.run(4, 200);
      assertThat(load.report().diagnosis().summary())
          .contains("not for threads")
          .doesNotContain("One key");
      assertNoMoreThreads(load, "max-threads-per-key is 1");
    }
  }

  @Test
  void orderedKeysThatLackThreadsAreToldToAddMore() {
    try (LoadFixture load = new LoadFixture(2, 2, 50, settings -> settings.ordered(true))) {
      load.keys(inTurn(20));
      load.run(4, 50);
      assertThat(load.report().diagnosis().summary()).startsWith("Saturated").doesNotContain("key");
      assertThat(load.report().recommendation().sizes().coreSize()).isGreaterThan(5);
    }
  }

  @Test
  void orderedKeysThatWaitForAnAdaptiveLimitAreNotBlamed() {
    GuardedExecutor pool =
        fixture.timed(
            sized(2, 8, 12).growth(Growth.ADAPTIVE).ordered(true).rejection(Rejection.DROP));
    Supplier<String> keys = inTurn(10);
    IntStream.range(0, 30).forEach(_ -> pool.forKey(keys.get()).submit(fixture::hold));
    await().until(() -> pool.getActiveCount() == 2 && pool.snapshot().queued() == 18);

    assertThat(PoolReport.of(pool).diagnosis().summary())
        .startsWith("Saturated")
        .doesNotContain("its own keys");
  }

  @Test
  void aKeyOverItsShareSaturatesThePoolAndIsNamed() {
    try (LoadFixture load = new LoadFixture(2, 2, 20, settings -> settings.fair(true))) {
      load.keys(() -> "acme");
      load.run(4, 50);
      load.assertState(SATURATED, "dropped (key-limit)", "most of the work: 'acme'");
      assertThat(load.report().recommendation().summary()).contains("Grow the pool only if");
    }
  }

  @Test
  void adviceToGrowSaysSoWhenOneKeysExcessIsEvicted() {
    try (LoadFixture load =
        new LoadFixture(
            2, 2, 20, settings -> settings.fair(true).rejection(Rejection.DROP_OLDEST))) {
      load.keys(() -> "acme");
      load.run(4, 50);
      assertThat(load.report().recommendation().summary())
          .startsWith("One key has most of the work. Grow the pool only if");
    }
  }

  @Test
  void aLostTasksKeyReachesTheListenerAndStaysOnOneLineOfTheLog() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 2).fair(true).rejection(Rejection.DROP));
    IntStream.range(0, 3).forEach(i -> pool.forKey("a\n%s").submit(fixture::hold));

    assertThat(fixture.awaitLost(1).get(0))
        .extracting(LostTask::key, LostTask::reason)
        .containsExactly("a\n%s", Reason.KEY_LIMIT);
    await().until(() -> !fixture.log.isEmpty());
    assertThat(fixture.log.get(0)).contains("with key 'a?%s', dropped (key-limit)");
  }

  @Test
  void aBatcherIsOneKeyWhoseBatchesKeepTheirOrder() {
    GuardedExecutor pool = fixture.pool(sized(4, 4, 200).fair(true).ordered(true));
    List<Integer> handled = new CopyOnWriteArrayList<>();
    Batcher<Integer> batcher =
        pool.batching(
            7,
            items -> {
              fixture.holdUninterruptibly();
              handled.addAll(items);
            });
    List<Integer> items = IntStream.range(0, 100).boxed().toList();
    items.forEach(batcher::add);
    await().until(() -> pool.getActiveCount() == 1);

    assertThat(PoolReport.of(pool).keys())
        .singleElement()
        .extracting(PoolReport.KeyUsage::key, PoolReport.KeyUsage::running)
        .containsExactly("KeyReportTests", 1);
    fixture.release();
    PoolFixture.settle(pool);
    assertThat(handled).isEqualTo(items);
    assertThat(PoolReport.of(pool).keys()).isEmpty();
  }
}
