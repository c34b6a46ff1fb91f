package io.github.executorguard.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.micrometer.core.instrument.MockClock;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;

/** An application on real Tomcat over loopback, with Spring Security and tracing. */
final class Server implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMillis(50);

  private final ConfigurableApplicationContext context;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** The clock of the pool {@code timed}, so that a task times out exactly where it chooses. */
  static final class Time extends MockClock {
    private final AtomicLong nanos = new AtomicLong();

    @Override
    public long monotonicTime() {
      return nanos.get();
    }

    void runOut() {
      nanos.addAndGet(TIMEOUT.toNanos() + 1);
    }
  }

  @EnableMethodSecurity
  @EnableAutoConfiguration
  static class Base {
    @Bean
    Time time() {
      return new Time();
    }

    @Bean(defaultCandidate = false)
    GuardedExecutor timed(Time time) {
      return new GuardedExecutor(
          PoolProfile.builder("timed").coreSize(1).timeout(TIMEOUT).build(), time);
    }

    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
      return http.httpBasic(Customizer.withDefaults()).csrf(csrf -> csrf.disable()).build();
    }

    @Bean
    UserDetailsService users() {
      return name -> User.withUsername(name).password("{noop}secret").roles(name).build();
    }
  }

  Server(Class<?> application, String... properties) {
    context =
        new SpringApplicationBuilder(application, Base.class)
            .properties("server.address=127.0.0.1", "server.port=0", "spring.main.banner-mode=off")
            .properties("spring.autoconfigure.exclude=" + unwanted())
            .properties(properties)
            .run();
  }

  /** No database is needed, and Boot 4's health module cannot start on Boot 3. */
  private static String unwanted() {
    return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
        .filter(
            name -> name.contains(".boot.health.") || name.endsWith(".DataSourceAutoConfiguration"))
        .collect(Collectors.joining(","));
  }

  ConfigurableApplicationContext context() {
    return context;
  }

  GuardedExecutor pool(String name) {
    return context.getBean(name, GuardedExecutor.class);
  }

  HttpRequest.Builder request(String user, String path) {
    String port = context.getEnvironment().getRequiredProperty("local.server.port");
    String login = Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8));
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .header("Authorization", "Basic " + login)
        .header("X-Owner", user);
  }

  HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return send(request("alice", path));
  }

  @Override
  public void close() {
    context.close();
  }
}
