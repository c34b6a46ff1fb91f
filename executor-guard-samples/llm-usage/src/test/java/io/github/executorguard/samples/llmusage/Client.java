package io.github.executorguard.samples.llmusage;

import java.util.Map;
import java.util.UUID;
import org.springframework.http.MediaType;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;

/** Calls a sample on loopback. A status other than success throws. */
final class Client {
  final String url;
  private final RestClient http;

  Client(int port) {
    url = "http://127.0.0.1:" + port;
    http = RestClient.create(url);
  }

  String text(String path) {
    return http.get().uri(path).retrieve().body(String.class);
  }

  JsonNode get(String path) {
    return http.get().uri(path).retrieve().body(JsonNode.class);
  }

  JsonNode post(String path, Map<String, ?> body) {
    return http.post()
        .uri(path)
        .contentType(MediaType.APPLICATION_JSON)
        .body(body)
        .retrieve()
        .body(JsonNode.class);
  }

  /** Asks a question, and returns the id of the answered request. */
  UUID chat(Map<String, String> question) {
    return UUID.fromString(post("/chat", question).at("/usage/requestId").asString());
  }

  void setDatabaseDelay(int millis) {
    post("/controls", Map.of("databaseDelayMillis", millis));
  }

  long count(String pool, String name) {
    return get("/actuator/executorguard/" + pool).required("counts").required(name).asLong();
  }
}
