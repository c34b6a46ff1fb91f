package io.github.executorguard.internal.boot.settings;

import static io.github.executorguard.internal.boot.settings.Environments.properties;
import static io.github.executorguard.internal.boot.settings.Environments.yaml;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import io.github.executorguard.internal.boot.settings.GlobalProperties.CheckMode;
import io.github.executorguard.internal.boot.settings.GlobalProperties.DurableProperties;
import io.github.executorguard.internal.boot.settings.GlobalProperties.InitializeSchema;
import io.github.executorguard.internal.boot.settings.GlobalProperties.ShutdownProperties;
import io.github.executorguard.internal.boot.settings.GlobalProperties.WebProperties;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.unit.DataSize;

class SettingsTests {
  private static final String USAGE = "executor-guard.pools.usageExecutor.core-size=2";

  @Test
  void theDefaultsAreWhatBindingNoKeyGives() {
    assertThat(
            new Section(RawProperty.PREFIX, new StandardEnvironment()).bind(GlobalProperties.class))
        .isEqualTo(GlobalProperties.DEFAULTS);
  }

  @Test
  void everyKeyOfAPoolBinds() {
    ExecutorGuardSettings settings =
        yaml("""
        executor-guard.pools.a:
          core-size: 2
          max-size: 5
          queue-capacity: 2147483647
          growth: threads-first
          keep-alive: 1500ms
          allow-core-thread-timeout: true
          prestart: yes
          virtual-threads: false
          thread-name-prefix: worker-
          rejection: block
          block-timeout: PT2S
          max-held-callers: 7
          dropped-counter: a.dropped
          timeout: 3s
          interrupt-on-timeout: off
          queue-order: adaptive
          propagate-context: true
          uses-datasource: true
          workload: {rate: 0.5, latency: 20ms, p95-latency: 80ms, compute-time: 1ms}
          durable-table: jobs.a_tasks
        """)
            .settings();

    assertThat(settings.pools().get("a"))
        .usingRecursiveComparison()
        .isEqualTo(
            PoolProfile.builder("a")
                .coreSize(2)
                .maxSize(5)
                .queueCapacity(Integer.MAX_VALUE)
                .growth(Growth.THREADS_FIRST)
                .keepAlive(ofMillis(1500))
                .allowCoreThreadTimeout(true)
                .prestart(true)
                .threadNamePrefix("worker-")
                .rejection(Rejection.BLOCK)
                .blockTimeout(ofSeconds(2))
                .maxHeldCallers(7)
                .droppedCounter("a.dropped")
                .timeout(ofSeconds(3))
                .interruptOnTimeout(false)
                .queueOrder(QueueOrder.ADAPTIVE)
                .propagateContext(true)
                .usesDatasource(true)
                .workload(new Workload(0.5, ofMillis(20), ofMillis(80), ofMillis(1)))
                .build());
    assertThat(settings.durableTables()).isEqualTo(Map.of("a", "jobs.a_tasks"));
  }

  @Test
  void everyGlobalKeyBinds() {
    assertThat(
            yaml("""
            executor-guard:
              enable-async: false
              checks: off
              synchronous: true
              shutdown: {timeout: 0, platform-grace: 30s}
              web: {rejection-status: 429, retry-after: 7s}
              durable:
                initialize-schema: never
                heartbeat: 2s
                max-attempts: 3
                max-payload-size: 1mb
                poll-interval: 4s
                retry-delay: 5s
                run: false
            """)
                .settings())
        .isEqualTo(
            new ExecutorGuardSettings(
                new GlobalProperties(
                    false,
                    CheckMode.OFF,
                    true,
                    new ShutdownProperties(ofSeconds(0), ofSeconds(30)),
                    new WebProperties(429, ofSeconds(7)),
                    new DurableProperties(
                        InitializeSchema.NEVER,
                        ofSeconds(2),
                        3,
                        DataSize.ofMegabytes(1),
                        ofSeconds(4),
                        ofSeconds(5),
                        false)),
                Map.of(),
                Map.of()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "executor-guard.pools.usageExecutor.coreSize=9",
        "executor-guard.pools.usageExecutor.core_size=9",
        "executorGuard.pools.usage-executor.CORE_SIZE = 9  ",
        "executor_guard.pools[usageExecutor].core-size=${size:9}",
        "\uFEFFexecutor-guard.pools.usageExecutor.core-size=9"
      })
  void anySpellingOverridesAFileOfLowerPrecedence(String line) {
    assertOnlyUsageWithNine(properties(USAGE).andProperties(line));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "EXECUTOR_GUARD_POOLS_USAGEEXECUTOR_CORE_SIZE",
        "EXECUTORGUARD_POOLS_USAGEEXECUTOR_CORESIZE",
        "EXECUTORGUARD_POOLS_USAGEEXECUTOR_CORE_SIZE",
        "EXECUTOR_GUARD_POOLS_USAGE_EXECUTOR_CORE_SIZE",
        "executor-guard.pools.usageExecutor.core-size"
      })
  void anySpellingOfAVariableOverridesTheFile(String variable) {
    assertOnlyUsageWithNine(properties(USAGE).andVariables(Map.of(variable, "9")));
  }

  @Test
  void aSourceOfHigherPrecedenceOverridesAVariable() {
    assertOnlyUsageWithNine(
        properties()
            .andVariables(Map.of("EXECUTORGUARD_POOLS_USAGEEXECUTOR_CORESIZE", "3"))
            .andProperties("executor-guard.pools.usageExecutor.core-size=9"));
  }

  private static void assertOnlyUsageWithNine(Environments sources) {
    Map<String, PoolProfile> pools = sources.settings().pools();
    assertThat(pools).containsOnlyKeys("usageExecutor");
    assertThat(pools.get("usageExecutor").coreSize()).isEqualTo(9);
  }

  @Test
  void variablesAloneDeclareAPoolAndUnrelatedOnesAreIgnored() {
    ExecutorGuardSettings settings =
        properties()
            .andVariables(
                Map.of(
                    "EXECUTOR_GUARD_POOLS_MAIL_SENDER_CORE_SIZE", "1",
                    "EXECUTOR_GUARD_POOLS_MAIL_SENDER_BLOCK_TIMEOUT", "9s",
                    "EXECUTOR_GUARD_SHUTDOWN_PLATFORM_GRACE", "30s",
                    "OTHER_EXECUTOR_GUARD_SHUTDOWN_PLATFORM_GRACE", "1s",
                    "EXECUTOR_GUARD_SERVICE_PORT", "80"))
            .settings();

    assertThat(settings.pools()).containsOnlyKeys("mailSender");
    assertThat(settings.pools().get("mailSender").blockTimeout()).isEqualTo(ofSeconds(9));
    assertThat(settings.global().shutdown().platformGrace()).isEqualTo(ofSeconds(30));
  }

  @Test
  void springProfilesAndTheEnvironmentPrefixApply() {
    StandardEnvironment environment = new StandardEnvironment();
    environment
        .getPropertySources()
        .replace(
            "systemEnvironment",
            new SystemEnvironmentPropertySource(
                "systemEnvironment", Map.of("SHOP_EXECUTOR_GUARD_POOLS_A_MAX_SIZE", "8")));
    SpringApplication application = new SpringApplication(ExecutorGuardAutoConfiguration.class);
    application.setWebApplicationType(WebApplicationType.NONE);
    application.setEnvironment(environment);
    application.setEnvironmentPrefix("shop");

    try (var context =
        application.run(
            "--spring.config.location=classpath:/io/github/executorguard/autoconfigure/profiles.yml",
            "--spring.profiles.active=large")) {
      PoolProfile pool = context.getBean(ExecutorGuardSettings.class).pools().get("a");
      assertThat(pool.coreSize()).isEqualTo(4);
      assertThat(pool.maxSize()).isEqualTo(8);
      assertThat(pool.queueCapacity()).isEqualTo(10);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop-oldest", "DROP_OLDEST", "dropOldest"})
  void anySpellingOfAChoiceBinds(String value) {
    assertThat(
            properties(USAGE, "executor-guard.pools.usageExecutor.rejection=" + value)
                .settings()
                .pools()
                .get("usageExecutor")
                .rejection())
        .isEqualTo(Rejection.DROP_OLDEST);
  }

  @Test
  void namesKeepTheirDashesDotsAndLetters() {
    assertThat(
            yaml("""
            executor-guard:
              pools:
                mail-sender: {core-size: 1}
                mail.bulk: {core-size: 1, workload: {rate: 3}}
                mail: {core-size: 1, workload: {}}
                "[a.b]": {core-size: 1}
                사용량: {core-size: 1}
                결제: {core-size: 1}
                timeout: {core-size: 1}
            """)
                .settings()
                .pools())
        .containsOnlyKeys("mail-sender", "mail.bulk", "mail", "a.b", "사용량", "결제", "timeout");
  }

  @Test
  void aPoolsOwnKeysWinOverItsProfileAndCanUndoIt() {
    Map<String, PoolProfile> pools =
        yaml("""
        executor-guard:
          profiles:
            small: {core-size: 2, timeout: 1s, queue-capacity: 5, dropped-counter: lost}
          pools:
            a: {profile: small}
            b: {profile: small, core-size: 3, dropped-counter: none, queue-capacity: }
        """)
            .settings()
            .pools();

    assertThat(pools.get("a").toString())
        .contains("core-size=2", "max-size=2", "queue-capacity=5", "dropped-counter=lost");
    assertThat(pools.get("b").toString())
        .contains("core-size=3", "max-size=3", "queue-capacity=100", " timeout=1s");
    assertThat(pools.get("b").droppedCounter()).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"executor-guard:", "executor-guard: {pools: , web: }", "executor-guard.pools: {}"})
  void emptyGroupsDeclareNothing(String text) {
    assertThat(yaml(text).settings()).isEqualTo(properties().settings());
  }
}
