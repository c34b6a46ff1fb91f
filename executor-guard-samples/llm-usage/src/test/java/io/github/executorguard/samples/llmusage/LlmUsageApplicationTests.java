package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.Outcome;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.web.client.HttpClientErrorException;
import tools.jackson.databind.JsonNode;

@ExtendWith(OutputCaptureExtension.class)
class LlmUsageApplicationTests {
  @TempDir Path data;
  private Sample sample;
  private Client http;

  private void start(String... settings) {
    sample = new Sample(data, settings);
    http = sample.http;
  }

  @AfterEach
  void close() {
    sample.close();
  }

  @Test
  void printsTheTableAndThenServesTheCounter(CapturedOutput output) {
    start();

    assertThat(output.getOut().lines().map(line -> line.strip().replaceAll(" +", " ")))
        .containsSequence(
            "tasks threads queued dropped", "2 2 0 0", "102 2 100 0", "105 5 100 0", "106 5 100 1");
    assertThat(http.text("/actuator/metrics/llm.usage.async.dropped")).contains("\"value\":1.0");
    assertThat(http.text("/actuator/prometheus"))
        .contains("llm_usage_async_dropped_total{name=\"usageExecutor\"} 1.0");
    assertThat(sample.rowsOnceIdle()).isZero();
    assertThat(http.get("/actuator/executorguard").findValues("findings"))
        .hasSize(2)
        .allMatch(JsonNode::isEmpty);
  }

  @Test
  void storesAChatRefusesBadInputAndCountsAFailedInsert() {
    start("sample.demo=false");

    JsonNode answer = http.post("/chat", Map.of("prompt", "one two three"));
    assertThat(answer.get("text").asString()).contains("stand-in");
    assertRefused("/chat", Map.of("prompt", " "), "prompt");
    assertRefused("/chat", Map.of("prompt", "x".repeat(ChatController.LONGEST_PROMPT + 1)), "8000");
    assertRefused("/chat", Map.of("prompt", "hi", "account", "a\0b"), "account");
    assertRefused("/traffic", Map.of("chats", 5_001, "seconds", 1), "chats from 0 to 5000");
    assertRefused("/traffic", Map.of("chats", 1), "seconds");
    assertRefused("/controls", Map.of("batching", true, "databaseDelayMillis", -1), "Millis");
    assertThat(http.get("/controls").get("batching").asBoolean()).isFalse();
    assertThat(sample.rowsOnceIdle()).isEqualTo(1);
    assertThat(http.get("/usage").get("promptTokens").asInt()).isEqualTo(3);
    assertThat(http.get("/usage").get("completionTokens"))
        .isEqualTo(answer.at("/usage/completionTokens"));

    sample.jdbc.sql("drop table llm_usage").update();
    http.post("/chat", Map.of("prompt", "lost"));
    sample.awaitIdle();
    assertThat(sample.pool.snapshot().count(Outcome.FAILED)).isEqualTo(1);
  }

  @Test
  void answersEveryChatWhileTheDatabaseIsStuckAndCountsWhatItDrops() throws Exception {
    start("sample.demo=false", "spring.datasource.hikari.maximum-pool-size=10");

    List<Connection> held = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      held.add(sample.context.getBean(DataSource.class).getConnection());
    }
    for (int i = 0; i < 110; i++) {
      http.post("/chat", Map.of("prompt", "hello"));
    }
    for (Connection connection : held) {
      connection.close();
    }

    assertThat(sample.rowsOnceIdle()).isEqualTo(105);
    assertThat(http.text("/actuator/metrics/llm.usage.async.dropped")).contains("\"value\":5.0");
  }

  @Test
  void chargesEveryChatOfABurstThatLosesUsage() {
    start("sample.demo=false", "sample.database-delay=0ms");

    sample.pool.stop();
    http.post("/traffic", Map.of("chats", 300, "seconds", 0, "billed", true));
    sample.pool.start();
    http.post("/chat", Map.of("prompt", "Nobody pays for this one."));

    await().atMost(Sample.PATIENCE).until(() -> http.count("billingExecutor", "completed") == 300);
    assertThat(http.get("/billing").get("charges").asLong()).isEqualTo(300);
    assertThat(sample.rowsOnceIdle()).isLessThan(110);
  }

  /** A timeout interrupts a worker wherever it is, and H2's plain files do not survive that. */
  @Test
  void keepsItsDatabaseOpenWhenAWriterIsInterrupted() throws Exception {
    start("sample.demo=false");

    try (Connection connection = sample.context.getBean(DataSource.class).getConnection()) {
      Thread.currentThread().interrupt();
      connection.createStatement().execute("create table written (id int)");
    } finally {
      Thread.interrupted();
    }

    http.post("/chat", Map.of("prompt", "hello"));
    assertThat(sample.rowsOnceIdle()).isEqualTo(1);
  }

  private void assertRefused(String path, Map<String, ?> body, String cause) {
    assertThatExceptionOfType(HttpClientErrorException.BadRequest.class)
        .isThrownBy(() -> http.post(path, body))
        .withMessageContaining(cause);
  }
}
