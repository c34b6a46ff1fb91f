package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Signals the sample, as a process of its own under HTTP load, and then reads its files. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It has no SIGTERM")
@Tag("process")
class SignalTests {
  private static final int ENDED_BY_SIGTERM = 128 + 15;

  @TempDir Path data;
  private Program sample;
  private Client http;

  private record Losses(long full, long droppedAtShutdown, long abandonedAtShutdown) {}

  @AfterEach
  void kill() {
    sample.close();
  }

  @Test
  void sigtermWithTimeToDrainLosesNothingMore() throws Exception {
    start();
    Load load = overload();
    load.awaitMore(100);

    Losses losses = terminateAndBalanceTheBooks(load);

    assertThat(sum("Closing pool 'usageExecutor': (\\d+) unfinished", sample.output()))
        .isPositive();
    assertThat(losses.droppedAtShutdown()).isZero();
    assertThat(losses.abandonedAtShutdown()).isZero();
  }

  @Test
  void sigtermWithoutTimeToDrainCountsWhatIsLeft() throws Exception {
    start("executor-guard.shutdown.timeout=1s");
    Load load = overload();
    // No insert is near its commit at the deadline: an abandoned one could still store its row.
    http.setDatabaseDelay(60_000);
    await()
        .atMost(Sample.PATIENCE)
        .until(() ->
            http.get("/actuator/executorguard/usageExecutor")
                .at("/diagnosis/summary")
                .asString()
                .matches("Stalled.*|Slow downstream.* to over .*"));
    load.awaitMore(100);

    Losses losses = terminateAndBalanceTheBooks(load);

    assertThat(losses.droppedAtShutdown()).isEqualTo(100);
    assertThat(losses.abandonedAtShutdown()).isEqualTo(5);
  }

  /**
   * Twice, since H2 reads its settings in another way from a file that exists. The kill comes just
   * after the last commit and amid no other write, from which H2 does not always recover.
   */
  @Test
  @Timeout(300)
  void sigkillLosesNoChargeOfAnAnsweredChat() throws Exception {
    Set<UUID> answered = new HashSet<>();
    for (int crash = 0; crash < 2; crash++) {
      start("sample.database-delay=60s", "executor-guard.durable.heartbeat=10m");
      for (int chat = 0; chat < 50; chat++) {
        answered.add(http.chat(Map.of("prompt", "hello", "account", "acme")));
      }
      sample.close();
    }
    assertThat(ids("llm_charge").size()).as("charged so far").isLessThan(answered.size());

    try (Sample restarted =
        new Sample(
            data,
            "sample.demo=false",
            "sample.database-delay=0ms",
            "executor-guard.durable.heartbeat=1s")) {
      String waiting = "select count(*) from durable_billing_executor";
      await()
          .atMost(Sample.PATIENCE)
          .until(() -> restarted.jdbc.sql(waiting).query(Long.class).single() == 0);
    }
    assertThat(ids("llm_charge")).doesNotHaveDuplicates().containsAll(answered);
  }

  private void start(String... settings) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-XX:TieredStopAtLevel=1",
                "-classpath",
                System.getProperty("java.class.path"),
                LlmUsageApplication.class.getName(),
                "--sample.demo=false"));
    arguments.addAll(List.of(Sample.arguments(data, settings)));
    sample = new Program(data, Path.of(System.getProperty("java.home"), "bin", "java"), arguments);
    http = new Client(sample.awaitPort("Open http://127.0.0.1:(\\d+)/"));
  }

  /** Fills the pool with about four seconds of work, and keeps it full. */
  private Load overload() {
    Load load = new Load(http, Map.of("prompt", "hello"));
    await().atMost(Sample.PATIENCE).until(() -> http.count("usageExecutor", "completed") > 50);
    http.setDatabaseDelay(200);
    await().atMost(Sample.PATIENCE).until(() -> http.count("usageExecutor", "dropped") > 0);
    return load;
  }

  /** The losses are read from the library's log, which is all that an operator has afterwards. */
  private Losses terminateAndBalanceTheBooks(Load load) throws Exception {
    assertThat(sample.terminate()).isEqualTo(ENDED_BY_SIGTERM);
    long answered = load.answered().size();
    String output = sample.output();
    String storms =
        output
            .lines()
            .filter(line -> line.matches(".*Pool 'usageExecutor' (has \\w+ after|closed having).*"))
            .collect(Collectors.joining("\n"));
    Losses losses =
        new Losses(
            sum("(\\d+) dropped \\(full\\)", storms),
            sum("(\\d+) dropped \\(shutdown\\)", storms),
            sum("(\\d+) abandoned \\(shutdown\\)", storms));
    long submitted = sum("usageExecutor: (\\d+) submitted", output);
    long rows = ids("llm_usage").size();
    System.out.printf(
        "%d answered, %d submitted, %d rows, %s%n", answered, submitted, rows, losses);

    // A sender's last chat may have been taken and its answer cut off.
    assertThat(submitted).as(output).isBetween(answered, answered + Load.SENDERS);
    assertThat(rows + losses.full() + losses.droppedAtShutdown() + losses.abandonedAtShutdown())
        .as(output)
        .isEqualTo(submitted);
    return losses;
  }

  private List<UUID> ids(String table) {
    return JdbcClient.create(new DriverManagerDataSource("jdbc:h2:" + data.resolve("llm-usage")))
        .sql("select request_id from " + table)
        .query(UUID.class)
        .list();
  }

  private static long sum(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }
}
