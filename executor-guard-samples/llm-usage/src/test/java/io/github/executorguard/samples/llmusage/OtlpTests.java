package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.registry.otlp.OtlpConfig;
import io.micrometer.registry.otlp.OtlpMeterRegistry;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.metrics.v1.Metric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.json.JsonMapper;

/** Checks the alert rules and the dashboard against what Micrometer's OTLP registry sends. */
class OtlpTests {
  private static final Path MONITORING = Path.of("../../docs/monitoring");
  private static final Pattern SERIES = Pattern.compile("executor_guard_\\w+");

  @Test
  void everyQueryReadsTheSeriesThatArriveAndGivesSeconds(@TempDir Path folder) throws IOException {
    Set<String> sent;
    try (Sample sample =
        new Sample(
            folder, "sample.database-delay=0ms", "spring.main.sources=" + Export.class.getName())) {
      sample.http.post("/traffic", Map.of("chats", 1, "seconds", 0));
      sample.awaitIdle();
      sent = sample.context.getBean(Export.class).series;
      sample.context.getBean(OtlpMeterRegistry.class).close(); // which sends
    }

    assertThat(queries())
        .hasSizeGreaterThan(25)
        .allSatisfy(query -> {
          List<String> read = SERIES.matcher(query).results().map(MatchResult::group).toList();
          assertThat(read).isNotEmpty();
          for (String series : read) {
            if (!sent.contains(series)) {
              String inMilliseconds = series.replace("_seconds", "_milliseconds");
              assertThat(sent).contains(inMilliseconds);
              assertThat(read).contains(inMilliseconds);
              assertThat(series.endsWith("_count") || query.contains("/ 1000")).isTrue();
            }
          }
        });
  }

  private static List<String> queries() throws IOException {
    List<String> queries =
        new ArrayList<>(
            JsonMapper.shared()
                .readTree(MONITORING.resolve("dashboard.json"))
                .findValuesAsString("expr"));
    Stream.of(Files.readString(MONITORING.resolve("alerts.yml")).split("- alert:"))
        .skip(1)
        .forEach(queries::add);
    return queries;
  }

  /** An OTLP registry with its default settings, whose requests stay in this JVM. */
  static class Export {
    final Set<String> series = ConcurrentHashMap.newKeySet();

    @Bean
    OtlpMeterRegistry otlpRegistry() {
      return OtlpMeterRegistry.builder(OtlpConfig.DEFAULT)
          .metricsSender(request ->
              ExportMetricsServiceRequest.parseFrom(request.getMetricsData())
                  .getResourceMetrics(0)
                  .getScopeMetrics(0)
                  .getMetricsList()
                  .forEach(metric -> series.addAll(prometheusNames(metric))))
          .build();
    }

    /** Prometheus adds a metric's unit to its name, and then the suffixes of its type. */
    private static List<String> prometheusNames(Metric metric) {
      String unit = metric.getUnit().isEmpty() ? "" : "_" + metric.getUnit();
      String name = metric.getName().replace('.', '_') + unit;
      return metric.hasHistogram()
          ? List.of(name + "_count", name + "_sum", name + "_bucket")
          : List.of(metric.getSum().getIsMonotonic() ? name + "_total" : name);
    }
  }
}
