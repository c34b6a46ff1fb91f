package example;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Open-in-view serves a guarded controller, in time or too late, and keeps no connection. */
@Component
class JpaCheck implements Check {
  private static final CompletableFuture<Void> requestIsOver = new CompletableFuture<>();
  private static final CompletableFuture<List<String>> loadedLate = new CompletableFuture<>();

  @Autowired Http http;
  @Autowired EntityManager entities;
  @Autowired TransactionTemplate transactions;
  @Autowired HikariDataSource database;
  @Autowired GuardedExecutor timed;

  @Entity(name = "Basket")
  public static class Basket {
    @Id public long id = 1;
    @ElementCollection public List<String> items = List.of("tea");
  }

  @RestController
  static class Baskets {
    @Autowired EntityManager entities;

    @Guarded("jobs")
    @GetMapping("/basket")
    Basket basket() {
      return entities.find(Basket.class, 1L);
    }

    @Guarded("timed")
    @GetMapping("/late")
    void late() {
      Basket basket = entities.find(Basket.class, 1L);
      requestIsOver.join();
      loadedLate.complete(List.copyOf(basket.items));
    }
  }

  @Override
  public void run() throws Exception {
    transactions.executeWithoutResult(status -> entities.persist(new Basket()));
    expectIn(http.get("/basket").body(), "\"items\":[\"tea\"]");

    expect(http.get("/late").statusCode(), 504);
    requestIsOver.complete(null);
    expect(loadedLate.get(30, TimeUnit.SECONDS), List.of("tea"));
    expect(timed.awaitIdle(Duration.ofSeconds(30)), true);
    expect(database.getHikariPoolMXBean().getActiveConnections(), 0);
  }
}
