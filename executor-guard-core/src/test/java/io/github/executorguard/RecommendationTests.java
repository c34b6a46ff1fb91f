package io.github.executorguard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.executorguard.Diagnosis.State;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.PoolReport.MethodUsage;
import io.github.executorguard.Recommendation.Sizes;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecommendationTests {

  @Test
  void saysSoWhenThereIsTooLittleData() {
    try (LoadRig rig = new LoadRig(2, 5, 100)) {
      rig.run(5, 1);
      assertThat(rig.report().recommendation().sizes()).isNull();
      assertThat(rig.report().recommendation().summary()).startsWith("Too little data");
    }
  }

  @Test
  void countsRefusedDemandAndEndsTheDrops() {
    try (LoadRig rig = new LoadRig(1, 2, 10)) {
      rig.run(5, 80);
      assertThat(rig.lost()).isGreaterThan(250);
      // 80 a second at 100 ms keep 8 threads busy, though only 20 a second ever ran.
      assertThat(applyAndRepeat(rig, () -> rig.run(15, 80)).coreSize()).isEqualTo(10);
      rig.assertState(State.HEALTHY);
    }
  }

  @Test
  void isNotDilutedByTheQuietBeforeTheLoad() {
    try (LoadRig rig = new LoadRig(1, 2, 10)) {
      rig.run(30, 1);
      rig.run(3, 80);
      assertThat(applyAndRepeat(rig, () -> rig.run(5, 80)).coreSize()).isEqualTo(10);
    }
  }

  @Test
  void makesRoomForBursts() {
    try (LoadRig rig = new LoadRig(2, 5, 20)) {
      Runnable load =
          () -> {
            rig.burst(150);
            rig.run(15, 0);
          };
      load.run();
      assertThat(rig.lost()).isEqualTo(125);
      assertThat(applyAndRepeat(rig, load)).isEqualTo(new Sizes(2, 5, 150));
    }
  }

  @Test
  void addsThreadsForABurstThatWouldTimeOutInALongerQueue() {
    try (LoadRig rig = new LoadRig(2, 2, 10, pool -> pool.timeout(Duration.ofSeconds(1)))) {
      Runnable load =
          () -> {
            rig.burst(100);
            rig.run(4, 0);
          };
      load.run();
      assertThat(rig.lost()).isEqualTo(88);
      assertThat(applyAndRepeat(rig, load).coreSize()).isBetween(10, 14);
    }
  }

  @Test
  void isNotMisledByRunsThatATimeoutCutShort() {
    try (LoadRig rig = new LoadRig(2, 2, 100, pool -> pool.timeout(Duration.ofSeconds(1)))) {
      rig.run(20, 40);
      assertThat(rig.lost()).isPositive();
      assertThat(applyAndRepeat(rig, () -> rig.run(5, 40)).coreSize()).isBetween(5, 6);
    }
  }

  @Test
  void leavesAHealthyPoolAsItIs() {
    try (LoadRig rig = new LoadRig(8, 16, 100)) {
      rig.run(5, 10);
      Recommendation recommendation = rig.report().recommendation();
      assertThat(recommendation.sizes()).isEqualTo(new Sizes(8, 16, 100));
      assertThat(recommendation.summary()).contains("takes 2 threads", "in force carry this");
    }
  }

  @Test
  void saysWhenAHealthyPoolHasLittleToSpare() {
    try (LoadRig rig = new LoadRig(2, 2, 100)) {
      rig.run(5, 19);
      assertThat(rig.report().recommendation().summary()).contains("with little to spare");
    }
  }

  @Test
  void doubtsARunTimeFarAboveTheDeclaredOne() {
    Workload declared = new Workload(null, Duration.ofMillis(20), null, null);
    try (LoadRig rig = new LoadRig(1, 1, 5, pool -> pool.workload(declared))) {
      rig.run(5, 20);
      assertThat(rig.report().recommendation().summary()).contains("latency is only 20 ms");
    }
  }

  @Test
  void namesACallerLimitThatNoSizeLifts() {
    try (LoadRig rig = new LoadRig(4, 4, 5, pool -> pool.maxHeldCallers(0))) {
      rig.run(5, 10);
      assertThatExceptionOfType(PoolRejectedException.class)
          .isThrownBy(() -> rig.pool.call("task", () -> 1));
      assertThat(rig.report().recommendation().summary())
          .contains("max-held-callers refused callers", "needs 2 or more");
    }
  }

  @Test
  void judgesABatcherByItsBatchesAtTheBusiestTime() {
    try (LoadRig rig = new LoadRig(1, 1, 1000)) {
      Batcher<Integer> batcher = rig.pool.batching(50, items -> rig.elapse(Duration.ofMillis(50)));
      for (int batch = 0; batch < 100; batch++) {
        rig.pool.stop();
        IntStream.range(0, 20).forEach(batcher::add);
        rig.pool.start();
        assertThat(rig.pool.awaitIdle(Duration.ofMinutes(1))).isTrue();
        rig.elapse(Duration.ofMillis(50));
      }
      rig.assertState(State.HEALTHY);
      for (int lone = 0; lone < 120; lone++) {
        batcher.add(lone).join();
        rig.elapse(Duration.ofMillis(50));
      }
      assertThat(rig.report().recommendation().summary())
          .contains("in batches of 20", "takes 1 thread ");
    }
  }

  @Test
  void reportsRatesPercentilesAndMethods() {
    try (LoadRig rig = new LoadRig(4, 4, 100)) {
      rig.run(15, 10);
      rig.run(1, 0);
      for (int i = 0; i < 50; i++) {
        rig.pool.submitCompletable("quick", () -> 1).join();
      }
      PoolReport report = rig.report();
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

  private static Sizes applyAndRepeat(LoadRig rig, Runnable load) {
    Recommendation recommendation = rig.report().recommendation();
    Sizes sizes = recommendation.sizes();
    assertThat(sizes).as(recommendation.summary()).isNotNull();
    rig.pool.reconfigure(
        pool ->
            pool.coreSize(sizes.coreSize())
                .maxSize(sizes.maxSize())
                .queueCapacity(sizes.queueCapacity()));
    rig.settle();
    if (rig.pool.profile().timeout() != null) {
      // What is queued already has used up its time.
      rig.run(1, 0);
    }
    long lost = rig.lost();
    load.run();
    assertThat(rig.lost()).as(recommendation.summary()).isEqualTo(lost);
    return sizes;
  }
}
