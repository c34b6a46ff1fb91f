package io.github.executorguard.web;

import static io.github.executorguard.web.Server.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.Guarded;
import io.github.executorguard.PoolTimeoutException;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Each answer is the number of connections in use, or says whose connection was used. */
class OpenInViewTests {
  private static final CompletableFuture<Void> requestIsOver = new CompletableFuture<>();
  private static final CompletableFuture<Boolean> keptItsConnection = new CompletableFuture<>();
  private static Server server;

  private static int connections() {
    return server
        .context()
        .getBean(HikariDataSource.class)
        .getHikariPoolMXBean()
        .getActiveConnections();
  }

  static class Queries {
    @PersistenceContext EntityManager entities;
    @Autowired Server.Time time;

    Object session() {
      return entities.createNativeQuery("select session_id()").getSingleResult();
    }

    @Guarded("timed")
    @Transactional
    public int inTransaction() {
      session();
      return connections();
    }

    @Guarded("timed")
    public void late(Object requestsSession) {
      time.runOut();
      requestIsOver.join();
      keptItsConnection.complete(session().equals(requestsSession));
    }
  }

  @RestController
  static class Api {
    @Autowired Queries queries;

    @ModelAttribute("session")
    Object session() {
      return queries.session();
    }

    @Guarded("timed")
    @RequestMapping("/controller")
    int controller() {
      queries.session();
      return connections();
    }

    @RequestMapping("/service")
    int service() {
      return queries.inTransaction();
    }

    @RequestMapping("/late")
    String late() {
      Object first = queries.session();
      try {
        queries.late(first);
        return "in time";
      } catch (PoolTimeoutException e) {
        return queries.session().equals(first) ? "shared" : "another";
      }
    }
  }

  @Import({Queries.class, Api.class})
  static class Application {
    @Bean
    HikariDataSource database() {
      HikariDataSource database = new HikariDataSource();
      database.setJdbcUrl("jdbc:h2:mem:open-in-view");
      return database;
    }
  }

  @BeforeAll
  static void start() {
    server = new Server(Application.class, "spring.jpa.open-in-view=true");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @AfterEach
  void noConnectionIsLeftInUse() {
    assertThat(server.pool("timed").awaitIdle(Duration.ofSeconds(30))).isTrue();
    soon().until(() -> connections() == 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/controller", "/service"})
  void aRequestTakesOneConnection(String path) throws Exception {
    assertThat(server.get(path).body()).isEqualTo("1");
  }

  @Test
  void anAbandonedTaskKeepsTheEntityManagerAndItsCallerGetsAnother() throws Exception {
    try {
      assertThat(server.get("/late").body()).isEqualTo("another");
      soon().until(() -> connections() == 1);
    } finally {
      requestIsOver.complete(null);
    }
    assertThat(keptItsConnection.get()).isTrue();
  }
}
