package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.samples.llmusage.ChatController.Answer;
import io.github.executorguard.samples.llmusage.UsageRepository.Totals;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.client.RestClient;

@ExtendWith(OutputCaptureExtension.class)
class LlmUsageApplicationTests {
  private ConfigurableApplicationContext context;
  private GuardedExecutor pool;
  private RestClient http;

  private void start(String... properties) {
    context =
        new SpringApplicationBuilder(LlmUsageApplication.class)
            .properties("server.port=0")
            .properties(properties)
            .run();
    pool = context.getBean("usageExecutor", GuardedExecutor.class);
    http =
        RestClient.create(
            "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"));
  }

  @AfterEach
  void close() {
    context.close();
  }

  @Test
  void printsTheTableAndThenServesTheCounter(CapturedOutput output) {
    start();

    assertThat(output.getOut().lines().map(line -> line.strip().replaceAll(" +", " ")))
        .containsSequence(
            "tasks threads queued dropped", "2 2 0 0", "102 2 100 0", "105 5 100 0", "106 5 100 1");
    assertThat(get("/actuator/metrics/llm.usage.async.dropped")).contains("\"value\":1.0");
    assertThat(get("/actuator/prometheus"))
        .contains("llm_usage_async_dropped_total{name=\"usageExecutor\"} 1.0");
    assertThat(totals()).isEqualTo(new Totals(0, 0, 0));
  }

  @Test
  void storesAChatRefusesABadPromptAndCountsAFailedInsert() {
    start("sample.demo=false");

    Answer answer = chat("one two three").retrieve().body(Answer.class);
    assertThat(answer.text()).contains("stand-in");
    for (String bad : List.of(" ", "x".repeat(ChatController.LONGEST_PROMPT + 1))) {
      int status = chat(bad).exchange((request, response) -> response.getStatusCode().value());
      assertThat(status).isEqualTo(400);
    }
    assertThat(totals()).isEqualTo(new Totals(1, 3, answer.usage().completionTokens()));

    context.getBean(JdbcClient.class).sql("drop table llm_usage").update();
    chat("lost").retrieve().toBodilessEntity();
    assertThat(pool.awaitIdle(Duration.ofSeconds(30))).isTrue();
    assertThat(pool.snapshot().count(Outcome.FAILED)).isEqualTo(1);
  }

  @Test
  void answersEveryChatWhileTheDatabaseIsStuckAndCountsWhatItDrops() throws Exception {
    start("sample.demo=false", "spring.datasource.hikari.maximum-pool-size=10");

    List<Connection> held = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      held.add(context.getBean(DataSource.class).getConnection());
    }
    for (int i = 0; i < 110; i++) {
      chat("hello").retrieve().toBodilessEntity();
    }
    for (Connection connection : held) {
      connection.close();
    }

    assertThat(totals().requests()).isEqualTo(105);
    assertThat(get("/actuator/metrics/llm.usage.async.dropped")).contains("\"value\":5.0");
  }

  private RestClient.RequestBodySpec chat(String prompt) {
    return http.post()
        .uri("/chat")
        .contentType(MediaType.APPLICATION_JSON)
        .body(Map.of("prompt", prompt));
  }

  private Totals totals() {
    assertThat(pool.awaitIdle(Duration.ofSeconds(30))).isTrue();
    return http.get().uri("/usage").retrieve().body(Totals.class);
  }

  private String get(String path) {
    return http.get().uri(path).retrieve().body(String.class);
  }
}
