package io.github.executorguard;

import static io.github.executorguard.PoolFixture.elsewhere;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.internal.metrics.TaskTimings;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetersTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private final PrometheusMeterRegistry prometheus =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  @Test
  void everyMeterIsThereFromTheStartWithThePoolsName() {
    fixture.pool(sized(1, 1, 1).droppedCounter("llm.usage.async.dropped"));

    assertThat(fixture.registry.getMeters())
        .allMatch(meter -> "pool".equals(meter.getId().getTag("name")))
        .extracting(meter -> meter.getId().getName().replace("executor.guard.", ""))
        .containsOnly(
            "submitted",
            "tasks",
            "saturated",
            "listener.skipped",
            "pool.size",
            "active",
            "queue.size",
            "queue.capacity",
            "limit",
            "held.callers",
            "running.oldest.age",
            "wait",
            "run",
            "caller.time",
            "llm.usage.async.dropped");
    assertThat(fixture.registry.get("llm.usage.async.dropped").counter().count()).isZero();
  }

  @Test
  void timersAndThreadTimeMeasureWhatHappened() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 5));
    pool.stop();
    pool.submitCompletable(
        "Routes.find", Executors.callable(() -> fixture.clock.advance(ofSeconds(3))));
    pool.submitCompletable(
        "Users.find", Executors.callable(() -> fixture.clock.advance(ofSeconds(1))));
    fixture.pass(ofSeconds(10));
    pool.start();
    settle(pool);

    assertThat(fixture.registry.get("executor.guard.wait").timer().totalTime(SECONDS))
        .isEqualTo(23);
    assertThat(fixture.registry.get("executor.guard.run").timer().totalTime(SECONDS)).isEqualTo(4);
    assertThat(fixture.meter("executor.guard.thread.time", "task", "Routes.find")).isEqualTo(3);
    assertThat(fixture.meter("executor.guard.thread.time", "task", "Users.find")).isEqualTo(1);
  }

  @Test
  void namesPastTheCapAreMeteredAsOther() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 5));
    for (int i = 0; i < TaskTimings.MAX_NAMES + 50; i++) {
      pool.submitCompletable(
              "task" + i, Executors.callable(() -> fixture.clock.advance(ofSeconds(1))))
          .join();
    }
    assertThat(fixture.registry.get("executor.guard.thread.time").meters())
        .hasSize(TaskTimings.MAX_NAMES + 1);
    assertThat(fixture.meter("executor.guard.thread.time", "task", "other")).isEqualTo(50);
  }

  @Test
  void aRegistryBoundLateOrTwiceHasExactCounts() {
    GuardedExecutor pool =
        fixture.pool(sized(1, 1, 0).rejection(Rejection.DROP).droppedCounter("usage.dropped"));
    pool.submitCompletable("early", () -> 1).join();
    fixture.fill(pool, 3);
    pool.bindTo(prometheus);
    pool.bindTo(prometheus);
    pool.execute(() -> {});

    assertThat(prometheus.scrape())
        .contains(
            "usage_dropped_total{name=\"pool\"} 3.0",
            "executor_guard_tasks_total{name=\"pool\",outcome=\"dropped\",reason=\"full\"} 3.0",
            "executor_guard_thread_time_seconds_total{name=\"pool\",task=\"early\"}");
    assertThat(fixture.meter("usage.dropped")).isEqualTo(3);
  }

  @Test
  void histogramsAreSwitchedOnTheUsualWay() {
    prometheus
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public DistributionStatisticConfig configure(
                  Meter.Id id, DistributionStatisticConfig config) {
                return DistributionStatisticConfig.builder()
                    .percentilesHistogram(true)
                    .build()
                    .merge(config);
              }
            });
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0));
    pool.bindTo(prometheus);
    pool.submitCompletable(() -> {}).join();

    assertThat(prometheus.scrape())
        .contains("executor_guard_run_seconds_bucket{name=\"pool\",le=\"+Inf\"} 1");
  }

  @Test
  void gaugesFollowARecreatedPool() {
    GuardedExecutor first = new GuardedExecutor(sized(1, 1, 1).build());
    first.bindTo(prometheus);
    first.shutdown();
    GuardedExecutor second = fixture.pool(sized(2, 2, 7));
    second.bindTo(prometheus);
    fixture.fill(second, 3);
    System.gc();

    assertThat(prometheus.scrape())
        .contains(
            "executor_guard_queue_capacity{name=\"pool\"} 7.0",
            "executor_guard_submitted_total{name=\"pool\"} 3.0")
        .doesNotContain("NaN");
  }

  @Test
  void metersAreReadWhileThePoolsLockIsHeld() throws Exception {
    // The pool reads its clock under its lock when it looks for expired tasks.
    AtomicBoolean trap = new AtomicBoolean();
    CountDownLatch trapped = new CountDownLatch(1);
    Clock clock =
        new Clock() {
          @Override
          public long monotonicTime() {
            if (trap.getAndSet(false)) {
              trapped.countDown();
              fixture.holdUninterruptibly();
            }
            return 0;
          }

          @Override
          public long wallTime() {
            return 0;
          }
        };
    GuardedExecutor pool = new GuardedExecutor(sized(200, 200, 1).build(), clock);
    pool.bindTo(prometheus);
    new io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics(
            pool.getThreadPoolExecutor(), "pool", List.of())
        .bindTo(prometheus);
    fixture.fill(pool, 200);
    trap.set(true);
    elsewhere(Executors.callable(pool.engine.dispatcher()::expire));
    trapped.await();
    Future<?> submitter = elsewhere(() -> pool.submit(() -> {}));

    assertThat(prometheus.scrape())
        .contains(
            "executor_guard_active{name=\"pool\"} 200.0",
            "executor_active_threads{name=\"pool\"} 200.0");
    assertThat(pool.toString()).startsWith("Pool 'pool': 200 threads");
    assertThat(submitter.isDone()).isFalse();
    fixture.release();
    submitter.get();
    pool.shutdown();
  }
}
