package io.github.executorguard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.executorguard.Diagnosis.State;
import io.github.executorguard.Window.Slice;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WindowTests {
  private static final long SECOND = Window.SLICE;
  private static final long MILLI = SECOND / 1000;

  private final Ledger ledger = new Ledger(() -> 0);
  private final Window window = new Window(ledger, 0);

  @Test
  void fillsQuietSecondsWithTheGaugesThatStood() {
    ledger.countSubmitted();
    ledger.setGauges(1, 1, 7);
    window.observe(1, 7);
    List<Slice> slices = window.slices(3 * SECOND + 1);
    assertThat(slices)
        .extracting(slice -> slice.counts().submitted())
        .containsExactly(1L, 0L, 0L, 0L);
    assertThat(slices).extracting(Slice::leastQueued).containsExactly(0, 7, 7, 7);
    assertThat(slices).extracting(Slice::nanos).containsExactly(SECOND, SECOND, SECOND, 1L);
  }

  @Test
  void keepsOneMinute() {
    window.ran(0, MILLI);
    assertThat(new Span(window.slices(60 * SECOND)).ran()).isOne();
    assertThat(new Span(window.slices(61 * SECOND)).ran()).isZero();
    assertThat(window.slices(1_000_000 * SECOND)).hasSize(61);
  }

  @Test
  void aSliceThatWasHandedOutDoesNotChange() {
    Slice early = window.slices(0).get(0);
    window.ran(MILLI, MILLI);
    assertThat(early.runs().count()).isZero();
  }

  @Test
  void largerBatchesAreNeitherASlowDownstreamNorACallForThreads() {
    for (int second = 0; second < 20; second++) {
      window.advance(second * SECOND);
      int size = second < 10 ? 1 : 50;
      for (int item = 0; item < 10 * size; item++) {
        ledger.countSubmitted();
        window.ran(0, (20 + size) * MILLI);
        if (item % size != 0) {
          window.joinedBatch();
        }
      }
    }
    Span minute = new Span(window.slices(20 * SECOND));
    PoolProfile profile = PoolProfile.builder("batches").coreSize(1).build();
    assertThat(minute.latest().usual().isSlower(minute.last(5))).isFalse();
    assertThat(new Recommender(profile, minute).recommend(State.HEALTHY).summary())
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
