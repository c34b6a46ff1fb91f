package io.github.executorguard;

import static io.github.executorguard.Diagnosis.State.ABSORBING_BURST;
import static io.github.executorguard.Diagnosis.State.BACKLOGGED;
import static io.github.executorguard.Diagnosis.State.FAILING_DOWNSTREAM;
import static io.github.executorguard.Diagnosis.State.HEALTHY;
import static io.github.executorguard.Diagnosis.State.SATURATED;
import static io.github.executorguard.Diagnosis.State.SLOW_DOWNSTREAM;
import static io.github.executorguard.Diagnosis.State.STALLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolProfile.Workload;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosisTests {
  private static final long FOR_EVER = Duration.ofDays(1).toMillis();

  @Test
  void aNewPoolIsHealthyFromItsFirstMoment() {
    try (LoadFixture fixture = new LoadFixture(2, 5, 100)) {
      fixture.assertState(HEALTHY, "no task ended");
      fixture.run(2, 10);
      fixture.assertState(HEALTHY, "10 tasks a second arrived");
    }
  }

  @Test
  void aBurstIsAbsorbedAndThenForgotten() {
    try (LoadFixture fixture = new LoadFixture(2, 5, 200)) {
      fixture.burst(162);
      fixture.assertState(ABSORBING_BURST, "rose to 160");
      fixture.run(6, 0);
      fixture.assertState(ABSORBING_BURST, "rose to 160", "will have drained in about");
      fixture.run(3, 0);
      fixture.assertState(ABSORBING_BURST, "rose to 160 and drained");
      fixture.run(11, 0);
      fixture.assertState(HEALTHY);
    }
  }

  @Test
  void aQueueThatStandsAfterArrivalsFellIsABacklog() {
    try (LoadFixture fixture = new LoadFixture(2, 2, 500)) {
      fixture.run(3, 60);
      fixture.run(7, 20);
      fixture.assertState(BACKLOGGED, "20 a second against a peak of 60");
      fixture.run(18, 0);
      fixture.assertState(HEALTHY);
    }
  }

  @Test
  void aPoolThatDropsIsSaturatedUntilTenSecondsAfterItsLastLoss() {
    try (LoadFixture fixture = new LoadFixture(1, 2, 5)) {
      fixture.run(2, 50);
      fixture.assertState(
          SATURATED, "50 tasks a second arrived", fixture.lost() + " dropped (full)");
      fixture.run(9, 5);
      fixture.assertState(SATURATED, "a moment ago");
      fixture.run(3, 5);
      fixture.assertState(HEALTHY);
    }
  }

  @Test
  void aQueueThatKeepsGrowingIsSaturationBeforeAnythingIsLost() {
    try (LoadFixture fixture = new LoadFixture(1, 1, Integer.MAX_VALUE)) {
      fixture.run(7, 20);
      fixture.assertState(SATURATED, "the queue grew");
    }
  }

  @Test
  void timeoutsSpentInTheQueueAreSaturationAndNotTheDownstreamsFault() {
    try (LoadFixture fixture =
        new LoadFixture(1, 1, 100, pool -> pool.timeout(Duration.ofMillis(500)))) {
      fixture.run(12, 20);
      fixture.assertState(SATURATED, "dropped (shed)");
    }
  }

  @Test
  void aSlowDownstreamStaysSlowPastTheWindowAndRecoversPromptly() {
    try (LoadFixture fixture = new LoadFixture(2, 2, 10)) {
      fixture.latency(50);
      fixture.run(3, 10);
      fixture.latency(800);
      fixture.run(4, 10);
      fixture.assertState(SLOW_DOWNSTREAM, "run time rose");
      fixture.run(90, 4);
      fixture.assertState(SLOW_DOWNSTREAM, "to 800 ms", "dropped (full)");
      assertThat(fixture.report().recommendation().sizes()).isNull();
      fixture.latency(50);
      fixture.run(13, 10);
      fixture.assertState(HEALTHY);
    }
  }

  @Test
  void theLossesOfASlowDownstreamNeverCallForMoreThreads() {
    try (LoadFixture fixture = new LoadFixture(2, 2, 10)) {
      fixture.latency(20);
      fixture.run(5, 20);
      fixture.latency(800);
      fixture.run(6, 20);
      fixture.latency(20);
      for (int second = 0; second < 14; second++) {
        fixture.run(1, 20);
        assertThat(fixture.report().diagnosis().state()).isNotEqualTo(SATURATED);
      }
      fixture.assertState(HEALTHY);
    }
  }

  @Test
  void sheddingDoesNotHideASlowDownstream() {
    try (LoadFixture fixture =
        new LoadFixture(2, 2, 100, pool -> pool.timeout(Duration.ofSeconds(1)))) {
      fixture.latency(60);
      fixture.run(5, 20);
      fixture.latency(700);
      fixture.run(15, 20);
      fixture.assertState(SLOW_DOWNSTREAM, "from a usual 60 ms to 700 ms", "dropped (shed)");
    }
  }

  @Test
  void aSmallRiseIsASlowDownstreamIfItAloneOverflowsThePool() {
    try (LoadFixture fixture = new LoadFixture(2, 2, 10)) {
      fixture.run(40, 18);
      fixture.latency(170);
      fixture.run(7, 18);
      fixture.assertState(SLOW_DOWNSTREAM, "to 170 ms");
    }
  }

  @Test
  void hungThreadsBesideAWorkingOneAreNotSaturation() {
    try (LoadFixture fixture = new LoadFixture(4, 4, 20)) {
      fixture.run(3, 25);
      fixture.latency(FOR_EVER);
      fixture.burst(3);
      fixture.run(1, 0);
      fixture.latency(100);
      fixture.run(12, 25);
      fixture.assertState(SLOW_DOWNSTREAM, "hold about 3 threads");
    }
  }

  @Test
  void theQuickTasksThatEndFirstAreNotTakenForTheUsual() {
    Random random = new Random(5);
    try (LoadFixture fixture = new LoadFixture(100, 100, 100)) {
      fixture.latency(() -> random.nextBoolean() ? 20 : 6000);
      fixture.run(12, 20);
      for (int second = 0; second < 10; second++) {
        fixture.run(1, 20);
        fixture.assertState(HEALTHY);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 15, 620})
  void quickFailuresDoNotMakeTheRecoveryLookSlow(int seconds) {
    try (LoadFixture fixture = new LoadFixture(4, 4, 10)) {
      fixture.latency(10);
      fixture.failing(true);
      for (int second = 0; second < seconds; second++) {
        fixture.burst(4);
        fixture.pass(Duration.ofMillis(10));
        fixture.pass(Duration.ofMillis(990));
      }
      fixture.latency(100);
      fixture.failing(false);
      fixture.run(12, 10);
      fixture.assertState(HEALTHY);
    }
  }

  @Test
  void aLastingChangeBecomesTheUsual() {
    try (LoadFixture fixture = new LoadFixture(2, 2, 10)) {
      fixture.latency(20);
      fixture.run(10, 1);
      fixture.latency(200);
      fixture.run(10, 1);
      fixture.assertState(SLOW_DOWNSTREAM);
      fixture.run(560, 1);
      fixture.assertState(SLOW_DOWNSTREAM, "from a usual 20 ms to 200 ms");
      fixture.run(40, 1);
      fixture.assertState(HEALTHY);
    }
  }

  @Test
  void runTimesThatVaryWidelyByNatureAreNotASlowDownstream() {
    Random random = new Random(5);
    try (LoadFixture fixture = new LoadFixture(8, 8, 100)) {
      fixture.latency(() -> random.nextInt(20) == 0 ? 1000 : 20);
      fixture.run(30, 10);
      for (int second = 0; second < 60; second++) {
        fixture.run(1, 10);
        fixture.assertState(HEALTHY);
      }
    }
  }

  @Test
  void errorsThatRoseAreAFailingDownstream() {
    try (LoadFixture fixture = new LoadFixture(2, 2, 10)) {
      fixture.run(5, 10);
      fixture.failing(true);
      fixture.run(2, 10);
      fixture.assertState(FAILING_DOWNSTREAM, "40% of the tasks");
      fixture.failing(false);
      fixture.run(6, 10);
      fixture.assertState(HEALTHY);
    }
  }

  @Test
  void aPoolThatFailsFromItsFirstTaskIsFailing() {
    try (LoadFixture fixture = new LoadFixture(2, 2, 10)) {
      fixture.failing(true);
      fixture.run(3, 10);
      fixture.assertState(FAILING_DOWNSTREAM, "100% of the tasks");
      fixture.run(12, 0);
      fixture.assertState(HEALTHY);
    }
  }

  @Test
  void tasksThatRunIntoTheTimeoutAreAFailingDownstream() {
    try (LoadFixture fixture =
        new LoadFixture(8, 8, 0, pool -> pool.timeout(Duration.ofMillis(500)))) {
      fixture.run(3, 5);
      fixture.latency(FOR_EVER);
      fixture.run(5, 5);
      fixture.assertState(FAILING_DOWNSTREAM, "abandoned (timeout)");
    }
  }

  @Test
  void hungTasksAreFirstSlowAndThenAStallHoweverLongItLasts() {
    try (LoadFixture fixture = new LoadFixture(2, 5, 100)) {
      fixture.run(3, 10);
      fixture.latency(FOR_EVER);
      fixture.burst(5);
      fixture.run(4, 0);
      fixture.assertState(SLOW_DOWNSTREAM, "from a usual 100 ms to over 3 s");
      fixture.run(7, 0);
      fixture.assertState(STALLED, "for 10 s", "2 of 2 threads are busy");
      fixture.pass(Duration.ofHours(1));
      fixture.assertState(STALLED, "for 3610 s");
      fixture.latency(100);
      fixture.pass(Duration.ofDays(1));
      fixture.run(12, 10);
      fixture.assertState(HEALTHY);
      fixture.latency(FOR_EVER);
      fixture.run(13, 1);
      fixture.assertState(STALLED, "few tasks take over 115 ms");
    }
  }

  @Test
  void callersThatDoTheWorkDoNotHideStalledWorkers() {
    try (LoadFixture fixture =
        new LoadFixture(1, 1, 0, pool -> pool.rejection(Rejection.CALLER_RUNS))) {
      fixture.run(3, 2);
      fixture.run(1, 0);
      fixture.latency(FOR_EVER);
      fixture.burst(1);
      for (int second = 0; second < 12; second++) {
        fixture.pool.execute(() -> {});
        fixture.run(1, 0);
      }
      fixture.assertState(STALLED);
    }
  }

  @Test
  void tasksThatAreKnownToBeLongAreNotAStall() {
    try (LoadFixture fixture = new LoadFixture(1, 1, 10)) {
      fixture.latency(300_000);
      fixture.burst(1);
      fixture.pass(Duration.ofSeconds(299));
      fixture.assertState(SLOW_DOWNSTREAM, "One task is stuck");
      fixture.pass(Duration.ofSeconds(1));
      fixture.burst(3);
      fixture.pass(Duration.ofSeconds(290));
      fixture.assertState(BACKLOGGED);
    }
  }

  @Test
  void aPoolThatNeverFinishedATaskIsStalledUnlessItsLatencySaysOtherwise() {
    try (LoadFixture fixture = new LoadFixture(1, 1, 10)) {
      fixture.latency(FOR_EVER);
      fixture.burst(3);
      fixture.pass(Duration.ofSeconds(20));
      fixture.assertState(BACKLOGGED);
      fixture.pass(Duration.ofSeconds(11));
      fixture.assertState(STALLED, "declare workload.latency");
      fixture.pool.reconfigure(
          pool -> pool.workload(new Workload(null, Duration.ofMinutes(5), null, null)));
      fixture.assertState(BACKLOGGED);
      fixture.pass(Duration.ofMinutes(15));
      fixture.assertState(STALLED);
    }
  }

  @Test
  void oneHungTaskBesideWorkingThreadsIsNoStall() {
    try (LoadFixture fixture = new LoadFixture(2, 2, 10)) {
      fixture.run(2, 5);
      fixture.latency(FOR_EVER);
      fixture.burst(1);
      fixture.latency(100);
      fixture.pass(Duration.ofMinutes(5));
      fixture.run(12, 5);
      fixture.assertState(SLOW_DOWNSTREAM, "hold 1 thread", "has run for 312 s");
    }
  }

  @Test
  void aStoppedPoolWithWorkIsStalled() {
    try (LoadFixture fixture = new LoadFixture(1, 1, 10)) {
      fixture.pool.stop();
      fixture.burst(2);
      fixture.assertState(STALLED, "the pool is stopped");
    }
  }
}
