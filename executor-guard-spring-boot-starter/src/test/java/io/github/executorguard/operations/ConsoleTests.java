package io.github.executorguard.operations;

import static io.github.executorguard.operations.StartupChecksTests.pool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.operations.ActuatorApplication.Answer;
import java.io.InputStream;
import java.net.Proxy;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** How the console is served. The sample's {@code ConsolePageTests} work it in a browser. */
class ConsoleTests {
  private static final String BROWSER =
      "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8";
  private static final String OPENED = "management.endpoint.executorguard.access=unrestricted";

  private static ActuatorApplication app;

  @EnableWebSecurity
  static class CsrfProtection {
    @Bean
    SecurityFilterChain chain(HttpSecurity http) throws Exception {
      return http.build();
    }
  }

  @BeforeAll
  static void start() {
    app =
        new ActuatorApplication(
            pool("core-size=2"), OPENED, "management.endpoints.access.max-permitted=read-only");
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void aBrowserGetsThePageAndEachFileThatItLinks() throws Exception {
    HttpResponse<String> page = get(app, "", BROWSER);

    assertThat(typeOf(page)).isEqualTo("text/html;charset=UTF-8");
    assertThat(page.body()).contains("data-writable=\"false\"");
    List<String> links =
        Pattern.compile("(?:src|href)=\"(?!#|data:)(.+?)\"")
            .matcher(page.body())
            .results()
            .map(link -> link.group(1))
            .toList();
    assertThat(links).hasSize(6);
    for (String link : links) {
      boolean style = link.endsWith(".css");
      HttpResponse<String> file = get(app, link, style ? "text/css,*/*;q=0.1" : "*/*");
      assertThat(typeOf(file)).as(link).startsWith(style ? "text/css" : "text/javascript");
      assertThat(file.body()).isNotBlank().doesNotContain("innerHTML");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          */*                                          | application/vnd.spring-boot.actuator.v3+json
          application/json                             | application/json
          application/json, text/plain, */*            | application/json
          application/json, text/html;q=0.5            | application/json
          application/vnd.spring-boot.actuator.v2+json | application/vnd.spring-boot.actuator.v2+json
          """)
  void otherClientsGetJson(String accept, String type) throws Exception {
    HttpResponse<String> answer = get(app, "", accept);

    assertThat(typeOf(answer)).isEqualTo(type);
    assertThat(answer.body()).startsWith("{\"pools\":{\"usage\":");
  }

  @Test
  void theJdksUrlConnectionGetsJsonThoughItAsksForHtml() throws Exception {
    try (InputStream body =
        app.uri("executorguard").toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      assertThat(new String(body.readAllBytes(), UTF_8)).startsWith("{\"pools\":{\"usage\":");
    }
  }

  @Test
  void theOverviewLeavesOutWhatIsCostly() throws Exception {
    Answer overview = app.get("executorguard?view=overview");

    assertThat(overview.at("/pools/usage/diagnosis/state")).isEqualTo("HEALTHY");
    assertThat(overview.at("/pools/usage/settings/coreSize")).isEqualTo("2");
    assertThat(overview.body().at("/pools/usage").fieldNames())
        .toIterable()
        .doesNotContain("running", "methods", "recommendation", "profile");
    assertThat(app.get("executorguard?view=all").at("/error")).contains("only 'overview'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"absent.js", "../TaskKey.class", ""})
  void servesNoOtherFile(String name) throws Exception {
    assertThat(app.get("executorguard?file=" + name).status()).isEqualTo(404);
  }

  @Test
  void thereIsNoPageUnlessTheEndpointIsExposed() throws Exception {
    try (ActuatorApplication hidden =
        new ActuatorApplication(
            pool("core-size=2"), "management.endpoints.web.exposure.include=health")) {
      assertThat(get(hidden, "", BROWSER).statusCode()).isEqualTo(404);
      assertThat(get(hidden, "?file=console.js", "*/*").statusCode()).isEqualTo(404);
    }
  }

  @Test
  void anApplicationWithNoPoolHasAnEmptyOverview() throws Exception {
    try (ActuatorApplication empty = new ActuatorApplication()) {
      assertThat(get(empty, "?view=overview", "application/json").body())
          .isEqualTo("{\"pools\":{}}");
    }
  }

  @Test
  void eachSessionsPageHasItsOwnCsrfTokenThoughTheEndpointIsCached() throws Exception {
    try (ActuatorApplication secured =
        new ActuatorApplication(
            new Class<?>[] {CsrfProtection.class},
            pool("core-size=2"),
            OPENED,
            "management.endpoint.executorguard.cache.time-to-live=1h")) {
      get(secured, "", BROWSER);
      HttpResponse<String> page = get(secured, "", BROWSER);
      Matcher csrf =
          Pattern.compile("writable=\"true\" data-csrf-header=\"(.+?)\" data-csrf-token=\"(.+?)\"")
              .matcher(page.body());
      assertThat(csrf.find()).isTrue();
      HttpRequest.Builder resize =
          HttpRequest.newBuilder()
              .header(
                  "Cookie", page.headers().firstValue("Set-Cookie").orElseThrow().split(";", 2)[0])
              .header("Content-Type", "application/json")
              .POST(HttpRequest.BodyPublishers.ofString("{\"coreSize\": 1}"));

      assertThat(secured.exchange("executorguard/usage", resize).statusCode()).isEqualTo(403);
      secured.exchange("executorguard/usage", resize.header(csrf.group(1), csrf.group(2)));
      assertThat(secured.pool("usage").getCorePoolSize()).isEqualTo(1);
    }
  }

  private static HttpResponse<String> get(ActuatorApplication app, String query, String accept)
      throws Exception {
    return app.exchange("executorguard" + query, HttpRequest.newBuilder().header("Accept", accept));
  }

  private static String typeOf(HttpResponse<String> response) {
    return response.headers().firstValue("Content-Type").orElseThrow();
  }
}
