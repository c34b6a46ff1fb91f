package io.github.executorguard.internal.boot.settings;

import static io.github.executorguard.internal.boot.settings.Environments.properties;
import static io.github.executorguard.internal.boot.settings.Environments.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import io.github.executorguard.internal.boot.startup.StartupException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class BadSettingsTests {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ""                                        | a.core-size is required        | Set core-size
          {cor-size: 2}                             | a.cor-size '2' is not a known  | Change it to core-size
          {core-size: 2, max-sise: }                | a.max-sise '' is not a known   | Change it to max-size
          {core-size: 2, threads: 3}                | a.threads '3' is not a known   | Use one of: profile, core-size
          {core-size: 2, workload: {rat: 3}}        | a.workload.rat '3' is not      | Change it to workload.rate
          {core-size: 2, shutdown: {timeout: 3s}}   | a.shutdown.timeout '3s' is not | timeout
          {core-size: 2, coreSize: 3}               | a.core-size '3' is also set    | Remove one
          {coreSize: 2.5}                           | a.core-size '2.5' is not valid | whole number
          {core-size: 2147483648}                   | '2147483648' is not valid      | up to 2147483647
          {core-size: '#10'}                        | '#10' is not valid             | digits alone
          {core-size: '1,000'}                      | '1,000' is not valid           | digits alone
          {core-size: [1, 2]}                       | a.core-size[0] '1' is not      | core-size
          {core-size: 5, maxSize: 2}                | a.max-size '2' is below        | Raise max-size
          {core-size: 0}                            | a.max-size leaves the pool     | at least 1
          {core-size: 1, keepAlive: 30}             | a.keep-alive '30' has no unit  | 30s or 30ms
          {core-size: 1, timeout: '${t:30}'}        | a.timeout '30' has no unit     | 30s or 30ms
          {core-size: 1, timeout: 1.5s}             | a.timeout '1.5s' is not valid  | 250ms
          {core-size: 1, workload: {latency: 20}}   | latency '20' has no unit       | 20ms
          {core-size: 1, workload: {rate: 5d}}      | rate '5d' is not valid         | Write a number
          {core-size: '${missing}'}                 | '${missing}' has a placeholder | Define it
          {core-size: 1, prestart: maybe}           | a.prestart 'maybe' is not      | true or false
          {core-size: 1, rejection: discard}        | a.rejection 'discard' is not   | abort, drop, drop-oldest
          {core-size: 1, queue-order: adaptive}     | 'adaptive' needs a timeout     | Set timeout
          {core-size: 1, durable-table: 'a;b'}      | 'a;b' is not a table name      | underscores
          {profile: small}                          | 'small' is not a declared      | executor-guard.profiles
          {core-size: 1, queue-capacity: 0, rejection: drop-oldest} | has nothing to evict | Use rejection drop
          """)
  void aBadPoolIsRefusedWithItsKeyValueOriginAndFix(String pool, String problem, String fix) {
    assertRefused(yaml("executor-guard:\n  pools:\n    a: " + pool), problem, fix, " - 3:");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          executor-guard.check: warn                        | check is not a known       | Change it to checks
          executor-guard.checks: on                         | checks 'true' is not valid | warn, fail, off
          executor-guard.pool.a.core-size: 1                | is not a known setting     | Change pool to pools
          executor-guard.pools.core-size: 1                 | lacks a name or a key      | <name>.<key>
          executor-guard.pools: [{core-size: 1}]            | is an item of a list       | as a map
          executor-gaurd.pools.a.core-size: 1               | is not under               | top level
          executor.guard.pools.a.core-size: 1               | is not under               | top level
          spring.executor-guard.pools.a.core-size: 1        | is not under               | top level
          executor-guard.shutdown.timeout: 25               | '25' has no unit           | 25s
          executor-guard.shutdown.timeout: -1s              | '-1s' is out of range      | between 0ms
          executor-guard.web.rejection-status: 500          | '500' is not a status      | 503 or 429
          executor-guard.durable.heartbeat: 0s              | '0s' is out of range       | between 1ms
          executor-guard.durable.max-attempts: 0            | '0' is not positive        | 1 or more
          executor-guard.durable.max-payload-size: 2GB      | '2GB' is out of range      | 1GB
          executor-guard.profiles.unused.timeout: 5         | unused.timeout '5' has no  | 5s
          executor-guard.profiles.p.profile: q              | 'q' is not a known         | core-size
          executor-guard.pools: {a-b: {core-size: 1}, ab: {core-size: 1}} | only in case or punctuation | Spell
          executor-guard: {profiles.p: {core-size: -1}, pools.a.profile: p} | profiles.p.core-size '-1' is negative | 0 or more
          """)
  void otherBadSettingsAreRefusedLikewise(String line, String problem, String fix) {
    assertRefused(yaml(line), problem, fix, " - 1:");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          EXECUTOR_GUARD_POOLS_API_COR_SIZE        | is not a known setting | Change it to core-size
          EXECUTOR_GUARD_POOLS_APIBLOK_CORE_SIZE   | which is nearly        | Correct the variable
          EXECUTOR_GUARD_POOLS_API_BLOCK_TIMEOUT   | could be the           | placeholder
          EXECUTOR_GUARD_SHUTDOWN_TIMOUT           | is not a known setting | shutdown.timeout
          """)
  void anAmbiguousVariableIsRefused(String variable, String problem, String fix) {
    assertRefused(
        yaml("executor-guard.pools: {api: {core-size: 1}, apiBlock: {core-size: 1}}")
            .andVariables(Map.of(variable, "1s")),
        problem,
        fix,
        variable);
  }

  @ParameterizedTest
  @MethodSource("unusableTableNames")
  void aTableNameThatNeedsQuotesOrIsTooLongIsRefused(String table) {
    assertRefused(
        yaml("executor-guard.pools.a: {core-size: 1, durable-table: '%s'}".formatted(table)),
        "executor-guard.pools.a.durable-table",
        "up to 63 letters",
        " - 1:");
  }

  static List<String> unusableTableNames() {
    return List.of("a b", "a;drop table b", "1a", "a.b.c", "\"a\"", "청구", "a".repeat(64));
  }

  @Test
  void koreanInAPropertiesFileNamesTheEncoding() {
    assertRefused(
        properties("executor-guard.pools.사용량.core-size=1"), "pool name", "ISO-8859-1", " - 1:");
    assertRefused(
        properties(
            "executor-guard.pools.a.thread-name-prefix=사용량", "executor-guard.pools.a.core-size=1"),
        "a.thread-name-prefix",
        "ISO-8859-1",
        " - 1:");
  }

  @Test
  void aValueCannotForgeALogLine() {
    assertRefused(
        properties("executor-guard.checks=x\\nERROR forged"), "'x?ERROR forged'", "warn", " - 1:");
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void theReportAtStartUpHasTheFileAndLine(@TempDir Path folder, CapturedOutput output)
      throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("application.yml"),
            "executor-guard.pools.a:\n  core-size: 1\n  keepAlive: 30\n");
    SpringApplicationBuilder application =
        new SpringApplicationBuilder(ExecutorGuardAutoConfiguration.class)
            .web(WebApplicationType.NONE);

    assertThatThrownBy(() -> application.run("--spring.config.location=" + file.toUri()))
        .hasRootCauseInstanceOf(StartupException.class);
    assertThat(output)
        .containsSubsequence(
            "APPLICATION FAILED TO START",
            "executor-guard.pools.a.keep-alive '30' has no unit.",
            "Origin:",
            "application.yml] - 3:14",
            "Action:",
            "Add one, as in 30s or 30ms.");
  }

  private static void assertRefused(
      Environments sources, String problem, String fix, String origin) {
    assertThatThrownBy(sources::settings)
        .hasMessageContainingAll(problem, fix)
        .isInstanceOfSatisfying(
            StartupException.class, refusal -> assertThat(refusal.origin()).contains(origin));
  }
}
