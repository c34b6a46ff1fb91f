package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs every query of the alert rules and the dashboard on a real Prometheus that scrapes the
 * sample. Needs {@code prometheus} on PATH, and runs only when it is named.
 */
@Tag("monitoring")
class MonitoringTests {
  private static final Path DOCS = Path.of("../../docs");

  private final Set<String> raised = new TreeSet<>();
  private Prometheus prometheus;

  @Test
  @Timeout(300)
  void everyAlertIsRaisedByItsTroubleAndEveryPanelHasData(@TempDir Path folder) throws Exception {
    // The one change to the rules: a task is stuck after 5 seconds, and not 10 minutes.
    Path rules =
        Files.writeString(
            folder.resolve("alerts.yml"),
            Files.readString(DOCS.resolve("monitoring/alerts.yml")).replace("> 600", "> 5"));
    try (Sample sample =
            new Sample(
                folder,
                "sample.demo=false",
                "sample.database-delay=1ms",
                "executor-guard.shutdown.timeout=1s",
                "executor-guard.durable.max-attempts=2");
        Prometheus started = new Prometheus(folder, sample.http.url, rules)) {
      prometheus = started;
      assertThat(prometheus.rules())
          .allSatisfy(rule -> assertThat(prometheus.query(rule.get("query").asString())).isEmpty());

      // The stall comes first, since its rule looks minutes back for a finished task.
      sample.pool.stop();
      sample.http.post("/traffic", Map.of("chats", 200, "seconds", 0));
      awaitAlert("PoolLosingTasks", "usageExecutor");
      awaitAlert("PoolQueueNearlyFull", "usageExecutor");
      awaitAlert("PoolStalled", "usageExecutor");
      sample.pool.start();

      sample.awaitIdle();
      sample.jdbc.sql("drop table llm_charge").update();
      sample.http.post("/traffic", Map.of("chats", 3, "seconds", 0, "billed", true));
      awaitAlert("PoolTasksFailing", "billingExecutor");
      awaitAlert("DurableWorkDead", "billingExecutor");

      sample.http.setDatabaseDelay(60_000);
      sample.context.getBean(Billing.class).charge(new Billing.Charge(UUID.randomUUID(), "a", 1));
      sample
          .jdbc
          .sql("update durable_billing_executor set execution_time = ? where last_failure is null")
          .param(OffsetDateTime.now(ZoneOffset.UTC).minusHours(1))
          .update();
      awaitAlert("DurableBacklogOld", "billingExecutor");
      awaitAlert("PoolTaskStuck", "billingExecutor");

      assertThat(prometheus.rules())
          .extracting(rule -> rule.get("name").asString())
          .containsExactlyInAnyOrderElementsOf(raised);
      checkDashboard();
    }
  }

  @Test
  void theDocsNameEveryMeterOutcomeReasonAndAlert(@TempDir Path folder) throws IOException {
    Set<String> names = new TreeSet<>();
    try (Sample sample = new Sample(folder, "sample.database-delay=0ms")) {
      for (Meter meter : sample.context.getBean(MeterRegistry.class).getMeters()) {
        Meter.Id id = meter.getId();
        if (id.getName().startsWith("executor.guard.")) {
          names.add(id.getName());
          Stream.of("outcome", "reason")
              .map(id::getTag)
              .filter(Objects::nonNull)
              .forEach(names::add);
        }
      }
    }
    names.addAll(groups("alert: (\\w+)", Files.readString(DOCS.resolve("monitoring/alerts.yml"))));

    assertThat(names).hasSizeGreaterThan(30);
    assertThat(groups("`([\\w.-]+)`", Files.readString(DOCS.resolve("meters.md"))))
        .containsAll(names);
  }

  /** Waits until Prometheus itself has the alert pending, for this pool alone. */
  private void awaitAlert(String alert, String pool) {
    await(alert)
        .atMost(Sample.PATIENCE)
        .untilAsserted(() ->
            assertThat(prometheus.query("ALERTS{alertname='" + alert + "'}"))
                .extracting(series -> series.at("/metric/name").asString())
                .containsExactly(pool));
    raised.add(alert);
  }

  private void checkDashboard() throws IOException {
    JsonNode dashboard =
        JsonMapper.shared().readTree(Files.readString(DOCS.resolve("monitoring/dashboard.json")));
    Map<String, String> variables = new HashMap<>(Map.of("__rate_interval", "5m"));
    for (JsonNode variable : dashboard.requiredAt("/templating/list")) {
      if (variable.get("type").asString().equals("query")) {
        String query = fill(variable.get("query").asString(), variables);
        Matcher parts = Pattern.compile("label_values\\((.+), (\\w+)\\)").matcher(query);
        assertThat(parts.matches()).as(query).isTrue();
        List<String> values = prometheus.labelValues(parts.group(1), parts.group(2));
        assertThat(values).as(query).isNotEmpty();
        variables.put(variable.get("name").asString(), String.join("|", values));
      }
    }
    assertThat(variables).containsEntry("pool", "billingExecutor|usageExecutor");

    assertThat(dashboard.findParents("expr"))
        .isNotEmpty()
        .allSatisfy(target -> {
          String query = fill(target.get("expr").asString(), variables);
          List<String> legend = groups("\\{\\{(\\w+)}}", target.get("legendFormat").asString());
          assertThat(prometheus.query(query))
              .as(query)
              .isNotEmpty()
              .allSatisfy(series -> {
                assertThat(series.at("/value/1").asString()).doesNotContain("NaN", "Inf");
                assertThat(series.get("metric").propertyNames())
                    .containsExactlyInAnyOrderElementsOf(legend);
              });
        });
  }

  private static String fill(String query, Map<String, String> variables) {
    return Pattern.compile("\\$(\\w+)").matcher(query).replaceAll(m -> variables.get(m.group(1)));
  }

  private static List<String> groups(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
