package io.github.executorguard;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.internal.settings.InvalidSettingException;
import java.time.Duration;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PoolProfileTests {
  private static Arguments refused(
      String key, String says, UnaryOperator<PoolProfile.Builder> change) {
    return Arguments.of(key, says, change);
  }

  static Stream<Arguments> badSettings() {
    return Stream.of(
        refused("core-size", "'-1' is negative", b -> b.coreSize(-1)),
        refused("max-size", "'1' is below core-size 2", b -> b.maxSize(1)),
        refused("max-size", "without a thread", b -> b.coreSize(0)),
        refused("queue-capacity", "'-1' is negative", b -> b.queueCapacity(-1)),
        refused("max-held-callers", "'-1' is negative", b -> b.maxHeldCallers(-1)),
        refused("keep-alive", "'-1500ms' is not positive", b -> b.keepAlive(ofMillis(-1500))),
        refused(
            "keep-alive",
            "allow-core-thread-timeout",
            b -> b.keepAlive(Duration.ZERO).allowCoreThreadTimeout(true)),
        refused("block-timeout", "'0s' is not positive", b -> b.blockTimeout(Duration.ZERO)),
        refused("timeout", "over 100 years", b -> b.timeout(ofSeconds(Long.MAX_VALUE))),
        refused(
            "rejection",
            "'drop-oldest' has nothing to evict",
            b -> b.rejection(Rejection.DROP_OLDEST).queueCapacity(0)),
        refused(
            "queue-order", "'adaptive' needs a timeout", b -> b.queueOrder(QueueOrder.ADAPTIVE)),
        refused("thread-name-prefix", "'a?b'", b -> b.threadNamePrefix("a\nb")),
        refused("dropped-counter", "not a meter name", b -> b.droppedCounter("two words")),
        refused(
            "dropped-counter", "own meter names", b -> b.droppedCounter("executor.guard.tasks")),
        refused(
            "workload.rate", "'NaN'", b -> b.workload(new Workload(Double.NaN, null, null, null))),
        refused("workload.rate", "'0.0'", b -> b.workload(new Workload(0.0, null, null, null))),
        refused(
            "workload.latency",
            "not positive",
            b -> b.workload(new Workload(null, Duration.ZERO, null, null))),
        refused(
            "workload.p95-latency",
            "not positive",
            b -> b.workload(new Workload(null, null, Duration.ZERO, null))),
        refused(
            "workload.compute-time",
            "longer than workload.latency 1s",
            b -> b.workload(new Workload(null, ofSeconds(1), null, ofSeconds(2)))));
  }

  @ParameterizedTest
  @MethodSource("badSettings")
  void aBadSettingIsRefusedWithItsKeyAndAFix(
      String key, String says, UnaryOperator<PoolProfile.Builder> change) {
    assertThatThrownBy(change.apply(PoolProfile.builder("usage").coreSize(2))::build)
        .hasMessageContainingAll("Pool 'usage': " + key, says)
        .isInstanceOfSatisfying(
            InvalidSettingException.class,
            e -> {
              assertThat(e.key()).isEqualTo(key);
              assertThat(e).hasMessageEndingWith(e.problem() + ". " + e.fix() + ".");
            });
  }

  @Test
  void theCoreSizeIsRequired() {
    assertThatThrownBy(PoolProfile.builder("usage").maxSize(3)::build)
        .hasMessageContaining("core-size is required");
  }

  @Test
  void defaults() {
    assertThat(PoolProfile.builder("usage").coreSize(2).build())
        .hasToString(
            "usage{core-size=2, max-size=2, queue-capacity=100, growth=queue-first, keep-alive=60s,"
                + " allow-core-thread-timeout=false, prestart=false, virtual-threads=false,"
                + " thread-name-prefix=usage-, rejection=abort, block-timeout=5s,"
                + " max-held-callers=none, dropped-counter=none, timeout=none,"
                + " interrupt-on-timeout=true, queue-order=fifo, fair=false, weights=none,"
                + " max-threads-per-key=none, ordered=false, propagate-context=false,"
                + " uses-datasource=false, workload.rate=none, workload.latency=none,"
                + " workload.p95-latency=none, workload.compute-time=none}");
  }
}
