package io.github.executorguard.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.Finding;
import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import io.github.executorguard.internal.boot.actuator.PoolDescriptor;
import io.github.executorguard.internal.boot.checks.CheckRunner;
import io.micrometer.core.instrument.MockClock;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.annotation.Async;

@ExtendWith(OutputCaptureExtension.class)
class StartupChecksTests {
  static final ApplicationContextRunner RUNNER =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  ExecutorGuardAutoConfiguration.class,
                  ExecutorGuardOperationsAutoConfiguration.class))
          .withPropertyValues(pool("core-size=2"), pool("max-size=5"), pool("rejection=drop"));

  private final ApplicationContextRunner misconfigured =
      RUNNER.withPropertyValues(pool("queue-capacity=2147483647"), pool("timeout=26s"));

  @Test
  void aWellConfiguredPoolLogsItsRangesAndNothingElse(CapturedOutput output) {
    RUNNER
        .withPropertyValues("executor-guard.checks=fail")
        .run(context -> assertThat(context).hasNotFailed());
    assertThat(output)
        .containsOnlyOnce("Pool 'usage' 2/5/100: tasks 1-2 on core threads, 3-102 queued")
        .doesNotContain("WARN");
  }

  @Test
  void findingsAreWarningsByDefault(CapturedOutput output) {
    misconfigured.run(context -> assertThat(context).hasNotFailed());
    assertThat(output).contains("[unreachable-max] Pool 'usage'", "[shutdown-too-short]");
  }

  @Test
  void findingsStopTheStartUnderFailEvenIfBeansAreLazy() {
    misconfigured
        .withPropertyValues("executor-guard.checks=fail")
        .withInitializer(context ->
            context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContainingAll("unreachable-max", "shutdown-too-short"));
  }

  @Test
  void checksCanBeOff(CapturedOutput output) {
    misconfigured
        .withPropertyValues("executor-guard.checks=off")
        .run(context -> assertThat(ids(context)).isEmpty());
    assertThat(output).contains("Pool 'usage' 2/5/").doesNotContain("unreachable-max");
  }

  @Test
  void aGuardedPoolIsCheckedAgainstItsCallerLimitUnlessAsyncFillsItToo() {
    ApplicationContextRunner server =
        RUNNER.withInitializer(context -> PoolGroup.of(context).setRequestThreads(200));
    server.run(context -> assertThat(ids(context)).isEmpty());
    ApplicationContextRunner guarded =
        server.withPropertyValues("target=usage").withBean(GuardedClient.class);
    guarded.run(context -> assertThat(ids(context)).containsExactly("unreachable-max"));
    guarded.withBean(AsyncClient.class).run(context -> assertThat(ids(context)).isEmpty());
    guarded
        .withPropertyValues(pool("max-held-callers=200"), pool("rejection=block"))
        .run(context -> assertThat(ids(context)).containsExactly("request-threads-exhaustible"));
  }

  @Test
  void threadsAreCountedAgainstTheRealConnectionPoolWithoutStartingIt() {
    ApplicationContextRunner jdbc =
        RUNNER
            .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
            .withPropertyValues(pool("uses-datasource=true"));
    jdbc.run(context -> assertThat(ids(context)).isEmpty());
    jdbc.withPropertyValues("spring.datasource.hikari.maximum-pool-size=5")
        .run(context -> assertThat(ids(context)).containsExactly("connections-exhaustible"));
    jdbc.withPropertyValues(pool("max-size=10"))
        .run(context -> {
          assertThat(ids(context)).containsExactly("connections-exhaustible");
          assertThat(context.getBean(HikariDataSource.class).isRunning()).isFalse();
        });
  }

  @Test
  void amongDataSourcesWithNoPrimaryTheLargestCounts() {
    ApplicationContextRunner two =
        RUNNER
            .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
            .withBean("orders", HikariDataSource.class, () -> connections(4))
            .withBean("reports", HikariDataSource.class, () -> connections(6))
            .withPropertyValues(pool("uses-datasource=true"));
    two.run(context -> assertThat(ids(context)).isEmpty());
    two.withPropertyValues(pool("max-size=6"))
        .run(context -> assertThat(ids(context)).containsExactly("connections-exhaustible"));
  }

  @Test
  void aRecommendationWarnsOfTheFindingsThatItWouldCause() {
    MockClock clock = new MockClock();
    PoolProfile profile =
        PoolProfile.builder("db")
            .coreSize(1)
            .rejection(PoolProfile.Rejection.DROP)
            .usesDatasource(true)
            .build();
    RUNNER
        .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
        .withBean("db", GuardedExecutor.class, () -> new GuardedExecutor(profile, clock))
        .run(context -> {
          GuardedExecutor pool = context.getBean("db", GuardedExecutor.class);
          pool.stop();
          for (int i = 0; i < 1000; i++) {
            pool.submitCompletable(() -> clock.add(Duration.ofMillis(100)));
          }
          pool.start();
          assertThat(pool.awaitIdle(Duration.ofMinutes(1))).isTrue();
          PoolDescriptor answer = PoolDescriptor.of(pool, context.getBean(CheckRunner.class), null);
          assertThat(answer.findings()).isEmpty();
          assertThat(answer.recommendation().summary())
              .contains("With those sizes: [connections-exhaustible]");
        });
  }

  @Test
  void saysSoWhenConnectionsCannotBeChecked(CapturedOutput output) {
    RUNNER
        .withPropertyValues(pool("uses-datasource=true"), "executor-guard.checks=fail")
        .run(context -> assertThat(context).hasNotFailed());
    assertThat(output).contains("uses-datasource is not checked");
  }

  @Test
  void withoutAServerOnlyThePoolsCountAgainstThePlatformsGrace() {
    RUNNER
        .withPropertyValues("executor-guard.shutdown.platform-grace=25s")
        .run(context -> assertThat(ids(context)).isEmpty());
    RUNNER
        .withPropertyValues("executor-guard.shutdown.platform-grace=24s")
        .run(context -> assertThat(ids(context)).containsExactly("shutdown-too-short"));
  }

  @Test
  void checksNeedNoOptionalDependency() {
    misconfigured
        .withPropertyValues(pool("uses-datasource=true"))
        .withClassLoader(
            new FilteredClassLoader(
                "org.springframework.boot.actuate",
                "org.springframework.boot.health",
                "org.springframework.boot.jdbc",
                "org.springframework.cloud"))
        .run(context -> {
          assertThat(ids(context)).contains("unreachable-max");
          assertThat(context)
              .doesNotHaveBean("executorGuardRefreshListener")
              .doesNotHaveBean("executorGuardHealthIndicator");
        });
  }

  @Test
  void theHealthIndicatorCanBeSwitchedOff() {
    RUNNER.run(context -> assertThat(context).hasBean("executorGuardHealthIndicator"));
    RUNNER
        .withPropertyValues("management.health.executorguard.enabled=false")
        .run(context -> assertThat(context).doesNotHaveBean("executorGuardHealthIndicator"));
  }

  static String pool(String setting) {
    return "executor-guard.pools.usage." + setting;
  }

  private static HikariDataSource connections(int size) {
    HikariDataSource dataSource = new HikariDataSource();
    dataSource.setMaximumPoolSize(size);
    return dataSource;
  }

  private static List<String> ids(ApplicationContext context) {
    return context.getBean(CheckRunner.class).findings().stream().map(Finding::id).toList();
  }

  @Guarded("${target}")
  static class GuardedClient {
    public void call() {}
  }

  static class AsyncClient {
    @Async("usage")
    public void send() {}
  }
}
