package io.github.executorguard.autoconfigure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.autoconfigure.Contexts.Threads;
import io.github.executorguard.internal.lifecycle.Drain;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.JdbcTemplateAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.DispatcherServletAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.ServletWebServerFactoryAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The order of closing, on a real Tomcat and a real connection pool. */
@ExtendWith(OutputCaptureExtension.class)
class ShutdownTests {
  private static final String POOL = "executor-guard.pools.usageExecutor.core-size=1";
  private static final String DATABASE = "jdbc:h2:mem:closing;DB_CLOSE_DELAY=-1";

  @Test
  void aRequestMayCallAsyncDuringGracefulShutdown(CapturedOutput output) throws Exception {
    try (ConfigurableApplicationContext context = startServer()) {
      Requests requests = context.getBean(Requests.class);
      CompletableFuture<String> response = get(context, "/late");
      assertThat(requests.arrived.await(60, SECONDS)).isTrue();

      CompletableFuture<Void> closed = CompletableFuture.runAsync(context::close);
      await().atMost(60, SECONDS).until(() -> output.getAll().contains("Commencing graceful"));
      requests.proceed.countDown();

      assertThat(response.get()).isEqualTo("usageExecutor-1");
      closed.get();
    }
  }

  @Test
  void mvcKeepsBootsExecutor() throws Exception {
    try (ConfigurableApplicationContext context = startServer()) {
      assertThat(get(context, "/callable").get()).startsWith("task-");
    }
  }

  @Test
  void fiveQueuedInsertsAreStoredBeforeTheDataSourceCloses() {
    JdbcTemplate outside = new JdbcTemplate(new DriverManagerDataSource(DATABASE, "sa", ""));
    outside.execute("create table usage(id int)");
    HikariDataSource connections;
    try (ConfigurableApplicationContext context =
        new SpringApplicationBuilder(Inserts.class)
            .web(WebApplicationType.NONE)
            .properties(POOL, "spring.datasource.url=" + DATABASE, "spring.datasource.username=sa")
            .run()) {
      connections = context.getBean(HikariDataSource.class);
      for (int id = 0; id < 5; id++) {
        context.getBean(Inserts.class).store(id);
      }
    }

    assertThat(connections.isClosed()).isTrue();
    assertThat(outside.queryForObject("select count(*) from usage", Integer.class)).isEqualTo(5);
    outside.execute("shutdown");
  }

  private static ConfigurableApplicationContext startServer() {
    return new SpringApplicationBuilder(Requests.class, Threads.class)
        .properties(POOL, "server.address=127.0.0.1", "server.port=0")
        .run();
  }

  private static CompletableFuture<String> get(
      ConfigurableApplicationContext context, String path) {
    String port = context.getEnvironment().getProperty("local.server.port");
    return HttpClient.newHttpClient()
        .sendAsync(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build(),
            HttpResponse.BodyHandlers.ofString())
        .thenApply(HttpResponse::body);
  }

  @RestController
  @ImportAutoConfiguration({
    ExecutorGuardAutoConfiguration.class,
    TaskExecutionAutoConfiguration.class,
    ServletWebServerFactoryAutoConfiguration.class,
    DispatcherServletAutoConfiguration.class,
    WebMvcAutoConfiguration.class
  })
  static class Requests {
    final CountDownLatch arrived = new CountDownLatch(1);
    final CountDownLatch proceed = new CountDownLatch(1);
    @Autowired Threads threads;

    @GetMapping("/late")
    String late() throws Exception {
      arrived.countDown();
      proceed.await();
      return threads.named().get();
    }

    @GetMapping("/callable")
    Callable<String> callable() {
      return () -> Thread.currentThread().getName();
    }
  }

  @ImportAutoConfiguration({
    ExecutorGuardAutoConfiguration.class,
    DataSourceAutoConfiguration.class,
    JdbcTemplateAutoConfiguration.class
  })
  static class Inserts {
    private final Thread closing = Thread.currentThread();
    @Autowired JdbcTemplate jdbc;

    /** Whether the thread that closes the context is waiting for the pools. */
    private boolean isAwaited() {
      return Stream.of(closing.getStackTrace())
          .anyMatch(frame -> frame.getClassName().equals(Drain.class.getName()));
    }

    @Async("usageExecutor")
    void store(int id) {
      await().forever().pollDelay(Duration.ZERO).until(this::isAwaited);
      jdbc.update("insert into usage values (?)", id);
    }
  }
}
