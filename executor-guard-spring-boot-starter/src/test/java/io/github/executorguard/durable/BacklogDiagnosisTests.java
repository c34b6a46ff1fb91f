package io.github.executorguard.durable;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.Diagnosis.State;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolReport;
import io.github.executorguard.Recommendation;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogDiagnosis;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogFigures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BacklogDiagnosisTests {
  /** A pool of two threads that calls itself healthy, and whose attempts take 200 ms. */
  private static PoolReport report(
      double finished, long waiting, double growth, double waitSeconds, long newlyDead) {
    PoolReport.Times run = new PoolReport.Times(200, 200, 200, 200);
    PoolReport.Activity recent =
        new PoolReport.Activity(10, finished, finished, 0, 0, 2, 0, run, run);
    PoolReport own =
        new PoolReport(
            new Diagnosis(State.HEALTHY, "Healthy."),
            new Recommendation(null, "Its own."),
            new PoolReport.Limit(2, "Its limit."),
            Map.of(),
            Map.of(),
            recent,
            recent,
            List.of(),
            List.of());
    BacklogFigures table =
        new BacklogFigures(
            0,
            0,
            finished + growth,
            waiting,
            waiting,
            growth,
            waitSeconds,
            waitSeconds,
            newlyDead,
            newlyDead,
            false,
            null);
    PoolProfile profile = PoolProfile.builder("billing").coreSize(2).build();
    return new BacklogDiagnosis(
            own, profile, finished > 0 ? 2 : 0, table, true, Duration.ofSeconds(2))
        .report();
  }

  @ParameterizedTest
  @CsvSource({
    "10, 0, 0, 0, 0, HEALTHY",
    "10, 5, 1, 1, 0, HEALTHY",
    "10, 300, 20, 9, 0, SATURATED",
    "10, 300, 0, 30, 0, BACKLOGGED",
    "10, 5000, -10, 30, 0, BACKLOGGED",
    "10, 50, -10, 5, 0, ABSORBING_BURST",
    "0, 1, 0, 30, 0, STALLED",
    "10, 0, 0, 0, 1, FAILING_DOWNSTREAM"
  })
  void theTableDecidesTheState(
      double finished, long waiting, double growth, double wait, long newlyDead, State state) {
    Diagnosis diagnosis = report(finished, waiting, growth, wait, newlyDead).diagnosis();

    assertThat(diagnosis.state()).isEqualTo(state);
    assertThat(diagnosis.summary())
        .contains(waiting + " of them waiting, and " + newlyDead + " dead");
  }

  @Test
  void theRecommendationCoversAllThatIsStored() {
    // 30 calls a second of 200 ms each keep 6 threads busy, and a quarter more makes 8.
    assertThat(report(10, 300, 20, 9, 0).recommendation().sizes().coreSize()).isEqualTo(8);
    assertThat(report(0, 1, 0, 30, 0).recommendation().sizes()).isNull();
  }
}
