package io.github.executorguard;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.sizing.Sizing;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizingTests {

  @ParameterizedTest
  @CsvSource({
    "100, 100, 10",
    "100, 250, 25",
    "100, 70, 7",
    "101, 100, 11",
    "0.1, 100, 1",
    "0, 5, 0"
  })
  void littlesLaw(double rate, long millis, int threads) {
    assertThat(Sizing.threadsForRate(rate, ofMillis(millis))).isEqualTo(threads);
  }

  @Test
  void threadsForCores() {
    assertThat(Sizing.threadsForCores(3, ofMillis(100), ofMillis(25))).isEqualTo(15);
    assertThat(Sizing.threadsForCores(3, Duration.ZERO, ofMillis(25))).isEqualTo(3);
  }

  @Test
  void throughputAndQueueWait() {
    assertThat(Sizing.throughput(10, ofMillis(100))).isEqualTo(100);
    assertThat(Sizing.queueWait(1000, 10, ofMillis(100))).hasSeconds(10);
  }

  @Test
  void refusesNonsense() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Sizing.threadsForRate(Double.NaN, ofMillis(1)))
        .withMessageContaining("rate");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Sizing.threadsForCores(2, ofMillis(1), Duration.ZERO))
        .withMessageContaining("compute time");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Sizing.queueWait(1, 0, ofMillis(1)))
        .withMessageContaining("threads");
  }

  @Test
  void describesAPoolInOneLine() {
    assertThat(PoolPlan.of(pool(2, 5, 100).build()).describe())
        .isEqualTo(
            "Pool 'p' 2/5/100: tasks 1-2 on core threads, 3-102 queued, 103-105 on extra threads,"
                + " 106 refused (rejection drop).");
    Workload workload = new Workload(400.0, ofMillis(100), null, null);
    assertThat(PoolPlan.of(pool(25, 50, 1000).workload(workload).build()).describe())
        .contains("250 a second on core and 500 on max, so 400 a second is carried only once");
  }

  @Test
  void rangesDoNotOverflow() {
    assertThat(AdmissionRanges.of(pool(2, 20, Integer.MAX_VALUE).build()).firstRefused())
        .isEqualTo(Integer.MAX_VALUE + 21L);
  }

  @ParameterizedTest
  @CsvSource({
    "2, 5, 10, QUEUE_FIRST",
    "2, 5, 10, THREADS_FIRST",
    "0, 3, 4, QUEUE_FIRST",
    "0, 3, 4, THREADS_FIRST",
    "1, 3, 0, QUEUE_FIRST",
    "2, 2, 1, QUEUE_FIRST"
  })
  void aRealPoolAdmitsByItsRanges(int core, int max, int queue, Growth growth) {
    PoolProfile profile = pool(core, max, queue).growth(growth).build();
    AdmissionRanges ranges = AdmissionRanges.of(profile);
    GuardedExecutor pool = new GuardedExecutor(profile);
    CompletableFuture<Void> gate = new CompletableFuture<>();
    try {
      for (long task = 1; task <= ranges.firstRefused(); task++) {
        pool.execute(gate::join);
        PoolSnapshot now = pool.snapshot();
        assertThat(now.threads()).isEqualTo(upTo(task, ranges.core()) + upTo(task, ranges.extra()));
        assertThat(now.queued()).isEqualTo(upTo(task, ranges.queued()));
        assertThat(now.count(Outcome.DROPPED)).isEqualTo(task == ranges.firstRefused() ? 1 : 0);
      }
    } finally {
      gate.complete(null);
      pool.shutdown();
    }
  }

  private static long upTo(long task, AdmissionRanges.Range range) {
    return Math.max(0, Math.min(task, range.last()) - range.first() + 1);
  }

  static PoolProfile.Builder pool(int core, int max, int queue) {
    return PoolProfile.builder("p")
        .coreSize(core)
        .maxSize(max)
        .queueCapacity(queue)
        .rejection(Rejection.DROP);
  }
}
