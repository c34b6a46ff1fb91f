package io.github.executorguard.operations;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.stream.Stream;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.jackson.JacksonEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.health.HealthEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.servlet.ServletManagementContextAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.http.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.autoconfigure.jackson.JacksonAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.DispatcherServletAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.ServletWebServerFactoryAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A real server with Actuator on loopback, and a client for it. */
final class ActuatorApplication implements AutoCloseable {
  record Answer(int status, JsonNode body) {
    String at(String pointer) {
      return body.at(pointer).asText();
    }
  }

  @ImportAutoConfiguration({
    ServletWebServerFactoryAutoConfiguration.class,
    DispatcherServletAutoConfiguration.class,
    WebMvcAutoConfiguration.class,
    JacksonAutoConfiguration.class,
    HttpMessageConvertersAutoConfiguration.class,
    EndpointAutoConfiguration.class,
    JacksonEndpointAutoConfiguration.class,
    WebEndpointAutoConfiguration.class,
    HealthEndpointAutoConfiguration.class,
    ManagementContextAutoConfiguration.class,
    ServletManagementContextAutoConfiguration.class,
    ExecutorGuardAutoConfiguration.class,
    ExecutorGuardOperationsAutoConfiguration.class
  })
  static class Parts {}

  final ConfigurableApplicationContext context;
  private final HttpClient client = HttpClient.newHttpClient();

  ActuatorApplication(Class<?>[] more, String... properties) {
    context =
        new SpringApplicationBuilder(Parts.class)
            .sources(more)
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "spring.main.banner-mode=off",
                "management.endpoints.web.exposure.include=health,executorguard",
                "management.endpoint.health.show-details=always")
            .run(Stream.of(properties).map(property -> "--" + property).toArray(String[]::new));
  }

  ActuatorApplication(String... properties) {
    this(new Class<?>[0], properties);
  }

  GuardedExecutor pool(String name) {
    return context.getBean(name, GuardedExecutor.class);
  }

  Answer get(String path) throws Exception {
    return send(path, HttpRequest.newBuilder());
  }

  /** Single quotes in the JSON stand for double ones. */
  Answer post(String path, String json) throws Exception {
    return send(
        path,
        HttpRequest.newBuilder()
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"'))));
  }

  Answer delete(String path) throws Exception {
    return send(path, HttpRequest.newBuilder().DELETE());
  }

  URI uri(String path) {
    String port = context.getEnvironment().getProperty("local.server.port");
    return URI.create("http://127.0.0.1:" + port + "/actuator/" + path);
  }

  HttpResponse<String> exchange(String path, HttpRequest.Builder request) throws Exception {
    return client.send(request.uri(uri(path)).build(), HttpResponse.BodyHandlers.ofString());
  }

  private Answer send(String path, HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response = exchange(path, request);
    String body = response.body();
    return new Answer(
        response.statusCode(), new ObjectMapper().readTree(body.startsWith("{") ? body : "{}"));
  }

  @Override
  public void close() {
    context.close();
  }
}
