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
    try (LoadRig rig = new LoadRig(2, 5, 100)) {
      rig.assertState(HEALTHY, "no task ended");
      rig.run(2, 10);
      rig.assertState(HEALTHY, "10 tasks a second arrived");
    }
  }

  @Test
  void aBurstIsAbsorbedAndThenForgotten() {
    try (LoadRig rig = new LoadRig(2, 5, 200)) {
      rig.burst(162);
      rig.assertState(ABSORBING_BURST, "rose to 160");
      rig.run(6, 0);
      rig.assertState(ABSORBING_BURST, "rose to 160", "will have drained in about");
      rig.run(3, 0);
      rig.assertState(ABSORBING_BURST, "rose to 160 and drained");
      rig.run(11, 0);
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void aQueueThatStandsAfterArrivalsFellIsABacklog() {
    try (LoadRig rig = new LoadRig(2, 2, 500)) {
      rig.run(3, 60);
      rig.run(7, 20);
      rig.assertState(BACKLOGGED, "20 a second against a peak of 60");
      rig.run(18, 0);
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void aPoolThatDropsIsSaturatedUntilTenSecondsAfterItsLastLoss() {
    try (LoadRig rig = new LoadRig(1, 2, 5)) {
      rig.run(2, 50);
      rig.assertState(SATURATED, "50 tasks a second arrived", rig.lost() + " dropped (full)");
      rig.run(9, 5);
      rig.assertState(SATURATED, "a moment ago");
      rig.run(3, 5);
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void aQueueThatKeepsGrowingIsSaturationBeforeAnythingIsLost() {
    try (LoadRig rig = new LoadRig(1, 1, Integer.MAX_VALUE)) {
      rig.run(7, 20);
      rig.assertState(SATURATED, "the queue grew");
    }
  }

  @Test
  void timeoutsSpentInTheQueueAreSaturationAndNotTheDownstreamsFault() {
    try (LoadRig rig = new LoadRig(1, 1, 100, pool -> pool.timeout(Duration.ofMillis(500)))) {
      rig.run(12, 20);
      rig.assertState(SATURATED, "abandoned (timeout)");
    }
  }

  @Test
  void aSlowDownstreamStaysSlowPastTheWindowAndRecoversPromptly() {
    try (LoadRig rig = new LoadRig(2, 2, 10)) {
      rig.latency(50);
      rig.run(3, 10);
      rig.latency(800);
      rig.run(4, 10);
      rig.assertState(SLOW_DOWNSTREAM, "run time rose");
      rig.run(90, 4);
      rig.assertState(SLOW_DOWNSTREAM, "to 800 ms", "dropped (full)");
      assertThat(rig.report().recommendation().sizes()).isNull();
      rig.latency(50);
      rig.run(13, 10);
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void theLossesOfASlowDownstreamNeverCallForMoreThreads() {
    try (LoadRig rig = new LoadRig(2, 2, 10)) {
      rig.latency(20);
      rig.run(5, 20);
      rig.latency(800);
      rig.run(6, 20);
      rig.latency(20);
      for (int second = 0; second < 14; second++) {
        rig.run(1, 20);
        assertThat(rig.report().diagnosis().state()).isNotEqualTo(SATURATED);
      }
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void aTimeoutThatCutsRunsShortDoesNotHideASlowDownstream() {
    try (LoadRig rig = new LoadRig(2, 2, 100, pool -> pool.timeout(Duration.ofSeconds(1)))) {
      rig.latency(60);
      rig.run(5, 20);
      rig.latency(3000);
      rig.run(15, 20);
      rig.assertState(SLOW_DOWNSTREAM, "from a usual 60 ms to over 100 ms");
    }
  }

  @Test
  void aSmallRiseIsASlowDownstreamIfItAloneOverflowsThePool() {
    try (LoadRig rig = new LoadRig(2, 2, 10)) {
      rig.run(40, 18);
      rig.latency(170);
      rig.run(7, 18);
      rig.assertState(SLOW_DOWNSTREAM, "to 170 ms");
    }
  }

  @Test
  void hungThreadsBesideAWorkingOneAreNotSaturation() {
    try (LoadRig rig = new LoadRig(4, 4, 20)) {
      rig.run(3, 25);
      rig.latency(FOR_EVER);
      rig.burst(3);
      rig.run(1, 0);
      rig.latency(100);
      rig.run(12, 25);
      rig.assertState(SLOW_DOWNSTREAM, "hold about 3 threads");
    }
  }

  @Test
  void theQuickTasksThatEndFirstAreNotTakenForTheUsual() {
    Random random = new Random(5);
    try (LoadRig rig = new LoadRig(100, 100, 100)) {
      rig.latency(() -> random.nextBoolean() ? 20 : 6000);
      rig.run(12, 20);
      for (int second = 0; second < 10; second++) {
        rig.run(1, 20);
        rig.assertState(HEALTHY);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 15, 620})
  void quickFailuresDoNotMakeTheRecoveryLookSlow(int seconds) {
    try (LoadRig rig = new LoadRig(4, 4, 10)) {
      rig.latency(10);
      rig.failing(true);
      for (int second = 0; second < seconds; second++) {
        rig.burst(4);
        rig.pass(Duration.ofMillis(10));
        rig.pass(Duration.ofMillis(990));
      }
      rig.latency(100);
      rig.failing(false);
      rig.run(12, 10);
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void aLastingChangeBecomesTheUsual() {
    try (LoadRig rig = new LoadRig(2, 2, 10)) {
      rig.latency(20);
      rig.run(10, 1);
      rig.latency(200);
      rig.run(10, 1);
      rig.assertState(SLOW_DOWNSTREAM);
      rig.run(560, 1);
      rig.assertState(SLOW_DOWNSTREAM, "from a usual 20 ms to 200 ms");
      rig.run(40, 1);
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void runTimesThatVaryWidelyByNatureAreNotASlowDownstream() {
    Random random = new Random(5);
    try (LoadRig rig = new LoadRig(8, 8, 100)) {
      rig.latency(() -> random.nextInt(20) == 0 ? 1000 : 20);
      rig.run(30, 10);
      for (int second = 0; second < 60; second++) {
        rig.run(1, 10);
        rig.assertState(HEALTHY);
      }
    }
  }

  @Test
  void errorsThatRoseAreAFailingDownstream() {
    try (LoadRig rig = new LoadRig(2, 2, 10)) {
      rig.run(5, 10);
      rig.failing(true);
      rig.run(2, 10);
      rig.assertState(FAILING_DOWNSTREAM, "40% of the tasks");
      rig.failing(false);
      rig.run(6, 10);
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void aPoolThatFailsFromItsFirstTaskIsFailing() {
    try (LoadRig rig = new LoadRig(2, 2, 10)) {
      rig.failing(true);
      rig.run(3, 10);
      rig.assertState(FAILING_DOWNSTREAM, "100% of the tasks");
      rig.run(12, 0);
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void tasksThatRunIntoTheTimeoutAreAFailingDownstream() {
    try (LoadRig rig = new LoadRig(8, 8, 0, pool -> pool.timeout(Duration.ofMillis(500)))) {
      rig.run(3, 5);
      rig.latency(FOR_EVER);
      rig.run(5, 5);
      rig.assertState(FAILING_DOWNSTREAM, "abandoned (timeout)");
    }
  }

  @Test
  void hungTasksAreFirstSlowAndThenAStallHoweverLongItLasts() {
    try (LoadRig rig = new LoadRig(2, 5, 100)) {
      rig.run(3, 10);
      rig.latency(FOR_EVER);
      rig.burst(5);
      rig.run(4, 0);
      rig.assertState(SLOW_DOWNSTREAM, "from a usual 100 ms to over 3 s");
      rig.run(7, 0);
      rig.assertState(STALLED, "for 10 s", "2 of 2 threads are busy");
      rig.pass(Duration.ofHours(1));
      rig.assertState(STALLED, "for 3610 s");
      rig.latency(100);
      rig.pass(Duration.ofDays(1));
      rig.run(12, 10);
      rig.assertState(HEALTHY);
      rig.latency(FOR_EVER);
      rig.run(13, 1);
      rig.assertState(STALLED, "few tasks take over 115 ms");
    }
  }

  @Test
  void callersThatDoTheWorkDoNotHideStalledWorkers() {
    try (LoadRig rig = new LoadRig(1, 1, 0, pool -> pool.rejection(Rejection.CALLER_RUNS))) {
      rig.run(3, 2);
      rig.run(1, 0);
      rig.latency(FOR_EVER);
      rig.burst(1);
      for (int second = 0; second < 12; second++) {
        rig.pool.execute(() -> {});
        rig.run(1, 0);
      }
      rig.assertState(STALLED);
    }
  }

  @Test
  void tasksThatAreKnownToBeLongAreNotAStall() {
    try (LoadRig rig = new LoadRig(1, 1, 10)) {
      rig.latency(300_000);
      rig.burst(1);
      rig.pass(Duration.ofSeconds(299));
      rig.assertState(HEALTHY);
      rig.pass(Duration.ofSeconds(1));
      rig.burst(3);
      rig.pass(Duration.ofSeconds(290));
      rig.assertState(BACKLOGGED);
    }
  }

  @Test
  void aPoolThatNeverFinishedATaskIsStalledUnlessItsLatencySaysOtherwise() {
    try (LoadRig rig = new LoadRig(1, 1, 10)) {
      rig.latency(FOR_EVER);
      rig.burst(3);
      rig.pass(Duration.ofSeconds(20));
      rig.assertState(BACKLOGGED);
      rig.pass(Duration.ofSeconds(11));
      rig.assertState(STALLED, "declare workload.latency");
      rig.pool.reconfigure(
          pool -> pool.workload(new Workload(null, Duration.ofMinutes(5), null, null)));
      rig.assertState(BACKLOGGED);
      rig.pass(Duration.ofMinutes(15));
      rig.assertState(STALLED);
    }
  }

  @Test
  void oneHungTaskBesideWorkingThreadsIsNoStall() {
    try (LoadRig rig = new LoadRig(2, 2, 10)) {
      rig.run(2, 5);
      rig.latency(FOR_EVER);
      rig.burst(1);
      rig.latency(100);
      rig.pass(Duration.ofMinutes(5));
      rig.run(12, 5);
      rig.assertState(HEALTHY);
    }
  }

  @Test
  void aStoppedPoolWithWorkIsStalled() {
    try (LoadRig rig = new LoadRig(1, 1, 10)) {
      rig.pool.stop();
      rig.burst(2);
      rig.assertState(STALLED, "the pool is stopped");
    }
  }
}
