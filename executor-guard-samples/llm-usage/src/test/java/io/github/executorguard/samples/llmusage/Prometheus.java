package io.github.executorguard.samples.llmusage;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.awaitility.Awaitility;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;
import tools.jackson.databind.JsonNode;

/** A real Prometheus on loopback, which scrapes one sample and evaluates one file of rules. */
final class Prometheus implements AutoCloseable {
  private final Program program;
  private final RestClient api;

  Prometheus(Path folder, String sampleUrl, Path rules) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("prometheus.yml"),
            """
            global: {scrape_interval: 1s, evaluation_interval: 1s}
            rule_files: ['%s']
            scrape_configs:
              - job_name: llm-usage
                metrics_path: /actuator/prometheus
                static_configs: [{targets: ['%s']}]
            """
                .formatted(rules.toAbsolutePath(), URI.create(sampleUrl).getAuthority()));
    program =
        new Program(
            folder,
            Program.onPath("prometheus"),
            List.of(
                "--config.file=" + config,
                "--storage.tsdb.path=" + folder.resolve("prometheus"),
                "--web.listen-address=127.0.0.1:0"));
    try {
      int port = program.awaitPort("\"Listening on\".* address=127.0.0.1:(\\d+)");
      api = RestClient.create("http://127.0.0.1:" + port + "/api/v1");
      Awaitility.await()
          .atMost(Sample.PATIENCE)
          .ignoreExceptionsInstanceOf(RestClientException.class)
          .until(() -> !query("count_over_time(executor_guard_submitted_total[1m]) > 2").isEmpty());
    } catch (Throwable e) {
      program.close();
      throw e;
    }
  }

  /** Returns the series that an expression has now. */
  List<JsonNode> query(String expression) {
    return get("/query?query={query}", expression).required("result").valueStream().toList();
  }

  List<String> labelValues(String selector, String label) {
    return get("/label/{label}/values?match[]={selector}", label, selector)
        .valueStream()
        .map(JsonNode::asString)
        .toList();
  }

  List<JsonNode> rules() {
    return get("/rules").requiredAt("/groups/0/rules").valueStream().toList();
  }

  private JsonNode get(String path, Object... values) {
    return api.get().uri(path, values).retrieve().body(JsonNode.class).required("data");
  }

  @Override
  public void close() {
    program.close();
  }
}
