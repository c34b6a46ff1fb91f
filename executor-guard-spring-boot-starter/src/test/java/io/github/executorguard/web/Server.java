package io.github.executorguard.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.micrometer.core.instrument.MockClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.SpringBootVersion;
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

/**
 * An application on a real server over loopback, with Spring Security and tracing. The server is
 * Tomcat here, and the sample "servers" runs this package on Jetty and on Boot 4 as well.
 */
final class Server implements AutoCloseable {
  /** How long a test waits for what must happen. A loaded machine can be slow for many seconds. */
  static final Duration PATIENCE = Duration.ofSeconds(60);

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
            .properties("server.http2.enabled=true", "server.shutdown=immediate")
            .properties("spring.autoconfigure.exclude=" + unwanted())
            .properties(properties)
            .run();
  }

  /** No database is needed, and Boot 4's health module cannot start on Boot 3. */
  private static String unwanted() {
    boolean boot3 = SpringBootVersion.getVersion().startsWith("3.");
    return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
        .filter(name ->
            (boot3 && name.contains(".boot.health."))
                || name.endsWith(".DataSourceAutoConfiguration"))
        .collect(Collectors.joining(","));
  }

  ConfigurableApplicationContext context() {
    return context;
  }

  GuardedExecutor pool(String name) {
    return context.getBean(name, GuardedExecutor.class);
  }

  static ConditionFactory soon() {
    return await().pollInterval(Duration.ofMillis(5)).atMost(PATIENCE);
  }

  static String login(String user) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8));
  }

  int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  /** Sends raw text on a connection of its own. */
  Socket open(String text) throws IOException {
    Socket socket = new Socket();
    socket.setReceiveBufferSize(4096);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port()));
    socket.setSoTimeout((int) PATIENCE.toMillis());
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return socket;
  }

  /** Returns a client whose one connection has been upgraded to HTTP/2. */
  HttpClient http2() throws IOException, InterruptedException {
    HttpClient upgraded = HttpClient.newHttpClient();
    var answer =
        upgraded.send(request("alice", "/none").build(), HttpResponse.BodyHandlers.discarding());
    assertThat(answer.version()).isEqualTo(HttpClient.Version.HTTP_2);
    return upgraded;
  }

  HttpClient http1() {
    return client;
  }

  static void awaitFreeRequestThreads() {
    soon().untilAsserted(() -> assertThat(requestThreadsInLibrary()).isEmpty());
  }

  /** Returns the server's threads that are anywhere in this library. */
  private static List<String> requestThreadsInLibrary() {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> thread.getKey().getName().matches("(http-|qtp).*"))
        .filter(thread ->
            Stream.of(thread.getValue())
                .anyMatch(frame -> frame.getClassName().contains("executorguard.internal")))
        .map(thread -> Arrays.toString(thread.getValue()))
        .toList();
  }

  HttpRequest.Builder request(String user, String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path))
        .header("Authorization", login(user))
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
