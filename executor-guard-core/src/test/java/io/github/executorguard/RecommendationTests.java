package io.github.executorguard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.executorguard.Diagnosis.State;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.PoolReport.MethodUsage;
import io.github.executorguard.Recommendation.Sizes;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecommendationTests {

  @Test
  void saysSoWhenThereIsTooLittleData() {
    try (LoadFixture fixture = new LoadFixture(2, 5, 100)) {
      fixture.run(5, 1);
      assertThat(fixture.report().recommendation().sizes()).isNull();
      assertThat(fixture.report().recommendation().summary()).startsWith("Too little data");
    }
  }

  @Test
  void countsRefusedDemandAndEndsTheDrops() {
    try (LoadFixture fixture = new LoadFixture(1, 2, 10)) {
      fixture.run(5, 80);
      assertThat(fixture.lost()).isGreaterThan(250);
      // 80 a second at 100 ms keep 8 threads busy, though only 20 a second ever ran.
      assertThat(applyAndRepeat(fixture, () -> fixture.run(15, 80)).coreSize()).isEqualTo(10);
      fixture.assertState(State.HEALTHY);
    }
  }

  @Test
  void raisesOnlyTheMaximumOfAnAdaptivePoolThatUsesIt() {
    try (LoadFixture fixture = new LoadFixture(1, 2, 10, pool -> pool.growth(Growth.ADAPTIVE))) {
      fixture.run(5, 80);
      Sizes sizes = fixture.report().recommendation().sizes();
      assertThat(sizes.coreSize()).isEqualTo(1);
      assertThat(sizes.maxSize()).isGreaterThanOrEqualTo(10);
    }
  }

  @Test
  void addsNoThreadsToAnAdaptivePoolThatChoseFewer() {
    try (LoadFixture fixture = new LoadFixture(3, 50, 10, pool -> pool.growth(Growth.ADAPTIVE))) {
      fixture.latency(() -> 100L * Math.max(3, fixture.pool.getActiveCount()) / 3);
      fixture.run(15, 120);
      assertThat(fixture.report().recommendation().sizes()).isNull();
      assertThat(fixture.report().limit().tasks()).isLessThan(25);
    }
  }

  @Test
  void isNotDilutedByTheQuietBeforeTheLoad() {
    try (LoadFixture fixture = new LoadFixture(1, 2, 10)) {
      fixture.run(30, 1);
      fixture.run(3, 80);
      assertThat(applyAndRepeat(fixture, () -> fixture.run(5, 80)).coreSize()).isEqualTo(10);
    }
  }

  @Test
  void makesRoomForBursts() {
    try (LoadFixture fixture = new LoadFixture(2, 5, 20)) {
      Runnable load =
          () -> {
            fixture.burst(150);
            fixture.run(15, 0);
          };
      load.run();
      assertThat(fixture.lost()).isEqualTo(125);
      assertThat(applyAndRepeat(fixture, load)).isEqualTo(new Sizes(2, 5, 150));
    }
  }

  @Test
  void addsThreadsForABurstThatWouldTimeOutInALongerQueue() {
    try (LoadFixture fixture =
        new LoadFixture(2, 2, 10, pool -> pool.timeout(Duration.ofSeconds(1)))) {
      Runnable load =
          () -> {
            fixture.burst(100);
            fixture.run(4, 0);
          };
      load.run();
      assertThat(fixture.lost()).isEqualTo(88);
      assertThat(applyAndRepeat(fixture, load).coreSize()).isBetween(10, 14);
    }
  }

  @Test
  void isNotMisledByRunsThatATimeoutCutShort() {
    try (LoadFixture fixture =
        new LoadFixture(2, 2, 100, pool -> pool.timeout(Duration.ofSeconds(1)))) {
      fixture.run(20, 40);
      assertThat(fixture.lost()).isPositive();
      assertThat(applyAndRepeat(fixture, () -> fixture.run(5, 40)).coreSize()).isBetween(5, 6);
    }
  }

  @Test
  void leavesAHealthyPoolAsItIs() {
    try (LoadFixture fixture = new LoadFixture(8, 16, 100)) {
      fixture.run(5, 10);
      Recommendation recommendation = fixture.report().recommendation();
      assertThat(recommendation.sizes()).isEqualTo(new Sizes(8, 16, 100));
      assertThat(recommendation.summary()).contains("takes 2 threads", "in force carry this");
    }
  }

  @Test
  void saysWhenAHealthyPoolHasLittleToSpare() {
    try (LoadFixture fixture = new LoadFixture(2, 2, 100)) {
      fixture.run(5, 19);
      assertThat(fixture.report().recommendation().summary()).contains("with little to spare");
    }
  }

  @Test
  void doubtsARunTimeFarAboveTheDeclaredOne() {
    Workload declared = new Workload(null, Duration.ofMillis(20), null, null);
    try (LoadFixture fixture = new LoadFixture(1, 1, 5, pool -> pool.workload(declared))) {
      fixture.run(5, 20);
      assertThat(fixture.report().recommendation().summary()).contains("latency is only 20 ms");
    }
  }

  @Test
  void namesACallerLimitThatNoSizeLifts() {
    try (LoadFixture fixture = new LoadFixture(4, 4, 5, pool -> pool.maxHeldCallers(0))) {
      fixture.run(5, 10);
      assertThatExceptionOfType(PoolRejectedException.class)
          .isThrownBy(() -> fixture.pool.call("task", () -> 1));
      assertThat(fixture.report().recommendation().summary())
          .contains("max-held-callers refused callers", "needs 2 or more");
    }
  }

  @Test
  void judgesABatcherByItsBatchesAtTheBusiestTime() {
    try (LoadFixture fixture = new LoadFixture(1, 1, 1000)) {
      Batcher<Integer> batcher =
          fixture.pool.batching(50, items -> fixture.elapse(Duration.ofMillis(50)));
      for (int batch = 0; batch < 100; batch++) {
        fixture.pool.stop();
        IntStream.range(0, 20).forEach(batcher::add);
        fixture.pool.start();
        assertThat(fixture.pool.awaitIdle(Duration.ofMinutes(1))).isTrue();
        fixture.elapse(Duration.ofMillis(50));
      }
      fixture.assertState(State.HEALTHY);
      for (int lone = 0; lone < 120; lone++) {
        batcher.add(lone).join();
        fixture.elapse(Duration.ofMillis(50));
      }
      assertThat(fixture.report().recommendation().summary())
          .contains("in batches of 20", "takes 1 thread ");
    }
  }

  @Test
  void reportsRatesPercentilesAndMethods() {
    try (LoadFixture fixture = new LoadFixture(4, 4, 100)) {
      fixture.run(15, 10);
      fixture.run(1, 0);
      for (int i = 0; i < 50; i++) {
        fixture.pool.submitCompletable("quick", () -> 1).join();
      }
      PoolReport report = fixture.report();
      assertThat(report.counts()).containsEntry("submitted", 200L).containsEntry("dropped", 0L);
      assertThat(report.recent().submittedPerSecond()).isEqualTo(14);
      assertThat(report.lastMinute().submittedPerSecond()).isEqualTo(12.5);
      assertThat(report.lastMinute().runTime().meanMillis()).isEqualTo(75);
      assertThat(report.lastMinute().runTime().p95Millis()).isCloseTo(100, withinPercentage(12.5));
      assertThat(report.methods())
          .extracting(MethodUsage::name, MethodUsage::callShare, MethodUsage::threadTimeShare)
          .containsExactly(tuple("task", 0.75, 1.0), tuple("quick", 0.25, 0.0));
    }
  }

  private static Sizes applyAndRepeat(LoadFixture fixture, Runnable load) {
    Recommendation recommendation = fixture.report().recommendation();
    Sizes sizes = recommendation.sizes();
    assertThat(sizes).as(recommendation.summary()).isNotNull();
    fixture.pool.reconfigure(pool ->
        pool.coreSize(sizes.coreSize())
            .maxSize(sizes.maxSize())
            .queueCapacity(sizes.queueCapacity()));
    fixture.settle();
    if (fixture.pool.profile().timeout() != null) {
      // What is queued already has used up its time.
      fixture.run(1, 0);
    }
    long lost = fixture.lost();
    load.run();
    assertThat(fixture.lost()).as(recommendation.summary()).isEqualTo(lost);
    return sizes;
  }
}
