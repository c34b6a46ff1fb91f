package io.github.executorguard.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.executorguard.Diagnosis.State;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.diagnosis.BaselineLearner;
import io.github.executorguard.internal.diagnosis.Recommender;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RollingStatsTests {
  private static final long SECOND = RollingStats.SECOND;
  private static final long MILLI = SECOND / 1000;

  private final PoolCounters counters = new PoolCounters(() -> 0, () -> 0);
  private final BaselineLearner learner = new BaselineLearner();
  private final RollingStats stats = new RollingStats(counters, 0, learner::learn);

  @Test
  void fillsQuietSecondsWithTheGaugesThatStood() {
    counters.countSubmitted();
    counters.setGauges(1, 1, 7);
    stats.recordGauges(1, 7);
    List<SecondStats> seconds = stats.lastMinute(3 * SECOND + 1);
    assertThat(seconds)
        .extracting(second -> second.counts().submitted())
        .containsExactly(1L, 0L, 0L, 0L);
    assertThat(seconds).extracting(SecondStats::minQueued).containsExactly(0, 7, 7, 7);
    assertThat(seconds).extracting(SecondStats::nanos).containsExactly(SECOND, SECOND, SECOND, 1L);
  }

  @Test
  void keepsOneMinute() {
    stats.recordRun(0, MILLI);
    assertThat(new IntervalStats(stats.lastMinute(60 * SECOND)).ran()).isOne();
    assertThat(new IntervalStats(stats.lastMinute(61 * SECOND)).ran()).isZero();
    assertThat(stats.lastMinute(1_000_000 * SECOND)).hasSize(61);
  }

  @Test
  void aSecondThatWasHandedOutDoesNotChange() {
    SecondStats early = stats.lastMinute(0).get(0);
    stats.recordRun(MILLI, MILLI);
    assertThat(early.runs().count()).isZero();
  }

  @Test
  void largerBatchesAreNeitherASlowDownstreamNorACallForThreads() {
    for (int second = 0; second < 20; second++) {
      stats.advance(second * SECOND);
      int size = second < 10 ? 1 : 50;
      for (int item = 0; item < 10 * size; item++) {
        counters.countSubmitted();
        stats.recordRun(0, (20 + size) * MILLI);
        if (item % size != 0) {
          stats.recordJoinedBatch();
        }
      }
    }
    IntervalStats minute = new IntervalStats(stats.lastMinute(20 * SECOND));
    PoolProfile profile = PoolProfile.builder("batches").coreSize(1).build();
    assertThat(learner.usual().isSlower(minute.last(5))).isFalse();
    assertThat(new Recommender(profile, minute, learner.usual()).recommend(State.HEALTHY).summary())
        .contains("in batches of 50", "(1 at p95)");
  }

  @Test
  void aPercentileIsWithinAnEighthFromTenMicrosecondsToAnHour() {
    Random random = new Random(1);
    for (int i = 0; i < 10_000; i++) {
      long nanos = (long) (10_000 * Math.pow(3.6e8, random.nextDouble()));
      Histogram histogram = new Histogram();
      histogram.record(nanos);
      assertThat(histogram.quantileNanos(0.5)).isCloseTo(nanos, withinPercentage(12.5));
    }
  }

  @Test
  void aHistogramTakesAnyDuration() {
    Histogram histogram = new Histogram();
    assertThat(histogram.quantileNanos(0.99)).isZero();
    histogram.record(-1);
    histogram.record(Long.MAX_VALUE);
    histogram.record(Long.MAX_VALUE);
    assertThat(histogram.quantileNanos(0.3)).isLessThan(1000);
    assertThat(histogram.quantileNanos(0.4)).isGreaterThan(3600 * SECOND);
    assertThat(histogram.meanNanos()).isCloseTo(Long.MAX_VALUE / 1.5, withinPercentage(0.001));
  }
}
