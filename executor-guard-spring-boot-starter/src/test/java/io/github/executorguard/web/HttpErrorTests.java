package io.github.executorguard.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.CurrentTask;
import io.github.executorguard.Guarded;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.Reason;
import io.github.executorguard.TaskKey;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Mono;

class HttpErrorTests {
  private static final CompletableFuture<Void> end = new CompletableFuture<>();
  private static final Semaphore waiting = new Semaphore(0);
  private static final BlockingQueue<Duration> interruptedWithBudget = new LinkedBlockingQueue<>();
  private static Server server;

  static class Work {
    @Autowired Server.Time time;

    @Async("full")
    CompletableFuture<String> refused() {
      return CompletableFuture.completedFuture("ran");
    }

    @Async("dropping")
    CompletableFuture<String> dropped() {
      return CompletableFuture.completedFuture("ran");
    }

    @Async("timed")
    CompletableFuture<String> late() {
      Duration budget = CurrentTask.timeLeft().orElseThrow();
      time.runOut();
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException e) {
        interruptedWithBudget.add(budget);
      }
      return CompletableFuture.completedFuture("ran");
    }
  }

  @RestController
  static class Api {
    @Autowired Work work;

    @RequestMapping("/{task}/{how}")
    Object call(@PathVariable String task, @PathVariable String how) throws Exception {
      CompletableFuture<String> future =
          switch (task) {
            case "refused" -> work.refused();
            case "dropped" -> work.dropped();
            default -> work.late();
          };
      return switch (how) {
        case "join" -> future.join();
        case "get" -> future.get();
        case "chained" -> future.thenApply(String::trim);
        default -> future;
      };
    }

    @Guarded("full")
    @RequestMapping("/guarded")
    void guarded() {}

    @Guarded("full")
    @RequestMapping("/guarded-future")
    CompletableFuture<String> guardedFuture() {
      return CompletableFuture.completedFuture("ran");
    }

    @Guarded("full")
    @RequestMapping("/guarded-mono")
    Mono<String> guardedMono() {
      return Mono.just("ran");
    }

    @Guarded("roomy")
    @RequestMapping("/wait")
    void waits() {
      waiting.acquireUninterruptibly();
    }

    @Guarded("shared")
    @TaskKey("#tenant")
    @RequestMapping("/tenant")
    void tenant(@RequestParam String tenant) {}

    @RequestMapping("/other")
    void other() {
      throw new IllegalArgumentException();
    }
  }

  @Guarded("full")
  @RestController
  static class SelfHandling {
    @RequestMapping("/own")
    void own() {}

    @ExceptionHandler
    ResponseEntity<String> busy(PoolRejectedException rejection) {
      return ResponseEntity.status(418).body(rejection.pool());
    }
  }

  @Import({Work.class, Api.class, SelfHandling.class})
  static class Application {}

  private static Server startFull(Class<?> application, String... properties) {
    List<String> all = new ArrayList<>(List.of(properties));
    for (String pool : List.of("full", "dropping")) {
      all.add("executor-guard.pools." + pool + ".core-size=1");
      all.add("executor-guard.pools." + pool + ".queue-capacity=0");
    }
    all.add("executor-guard.pools.dropping.rejection=drop");
    for (String setting :
        List.of("core-size=2", "queue-capacity=2", "fair=true", "max-threads-per-key=1")) {
      all.add("executor-guard.pools.shared." + setting);
    }
    all.add("executor-guard.pools.roomy.core-size=10");
    all.add("executor-guard.shutdown.timeout=1ms");
    Server started = new Server(application, all.toArray(String[]::new));
    started.pool("full").submit(end::join);
    started.pool("dropping").submit(end::join);
    started.pool("shared").forKey("noisy").submit(end::join);
    started.pool("shared").forKey("noisy").submit(end::join);
    return started;
  }

  @BeforeAll
  static void start() {
    server =
        startFull(Application.class, "server.tomcat.threads.max=12", "server.jetty.threads.max=12");
  }

  @AfterAll
  static void stop() {
    end.complete(null);
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "/guarded, */*",
    "/guarded, text/html",
    "/tenant?tenant=noisy, */*",
    "/guarded-future, */*",
    "/guarded-mono, */*",
    "/refused/returned, */*",
    "/dropped/returned, */*",
    "/dropped/chained, */*",
    "/dropped/join, */*",
    "/dropped/get, */*"
  })
  void aRejectionIs503(String path, String accept) throws Exception {
    HttpResponse<String> response =
        server.send(server.request("alice", path).header("Accept", accept));
    assertThat(response.statusCode()).isEqualTo(503);
    assertThat(response.headers().allValues("Retry-After")).containsExactly("1");
    assertThat(response.headers().firstValue("Content-Type")).hasValue("application/problem+json");
    assertThat(response.body())
        .isEqualTo(
            """
            {"type":"about:blank","title":"Service Unavailable","status":503,\
            "detail":"The service is busy. Try again later."}\
            """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"returned", "chained", "join", "get"})
  void anAsyncTimeoutIs504AndInterruptsTheTask(String how) throws Exception {
    HttpResponse<String> response = server.get("/late/" + how);
    assertThat(response.statusCode()).isEqualTo(504);
    assertThat(response.headers().firstValue("Retry-After")).isEmpty();
    assertThat(response.body())
        .isEqualTo(
            """
            {"type":"about:blank","title":"Gateway Timeout","status":504,\
            "detail":"The request took too long."}\
            """);
    assertThat(interruptedWithBudget.take()).isEqualTo(server.pool("timed").profile().timeout());
  }

  @Test
  void otherErrorsAreLeftAlone() throws Exception {
    assertThat(server.get("/other").statusCode()).isEqualTo(500);
  }

  @Test
  void aGuardedControllersOwnHandlerWinsThoughItsPoolIsFull() throws Exception {
    HttpResponse<String> response = server.get("/own");
    assertThat(response.statusCode()).isEqualTo(418);
    assertThat(response.body()).isEqualTo("full");
  }

  @Test
  void aPoolHoldsHalfOfTheServersThreads() throws Exception {
    List<FutureTask<Integer>> held = new ArrayList<>();
    try {
      for (int i = 0; i < 6; i++) {
        held.add(new FutureTask<>(() -> server.get("/wait").statusCode()));
        new Thread(held.get(i)).start();
      }
      await().forever().until(() -> waiting.getQueueLength() == 6);
      assertThat(server.get("/wait").statusCode()).isEqualTo(503);
      assertThat(server.pool("roomy").snapshot().count(Outcome.REJECTED, Reason.CALLER_LIMIT))
          .isOne();
    } finally {
      waiting.release(6);
    }
    for (FutureTask<Integer> status : held) {
      assertThat(status.get()).isEqualTo(200);
    }
  }

  @Test
  void aKeyOverItsShareDoesNotCloseThePoolToOthers() throws Exception {
    assertThat(server.get("/tenant?tenant=noisy").statusCode()).isEqualTo(503);
    assertThat(server.get("/tenant?tenant=quiet").statusCode()).isEqualTo(200);
    assertThat(server.pool("shared").snapshot().count(Outcome.REJECTED, Reason.KEY_LIMIT))
        .isPositive();
  }

  static class SoldOut extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  @ResponseStatus(HttpStatus.CONFLICT)
  static class Conflict extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  @RestControllerAdvice
  static class Advice {
    @ExceptionHandler
    ResponseEntity<String> soldOut(SoldOut e) {
      return ResponseEntity.ok("sold out");
    }
  }

  static class Translator implements RejectionTranslator {
    volatile RuntimeException next;

    @Override
    public RuntimeException translate(PoolRejectedException rejection) {
      return next;
    }
  }

  @Import({Application.class, Advice.class})
  static class Translating {
    @Bean
    Translator translator() {
      return new Translator();
    }
  }

  @Test
  void aTranslatorOrASettingChangesTheAnswer() throws Exception {
    try (Server custom =
        startFull(
            Translating.class,
            "executor-guard.web.rejection-status=429",
            "executor-guard.web.retry-after=7s")) {
      HttpResponse<String> untranslated = custom.get("/guarded");
      assertThat(untranslated.statusCode()).isEqualTo(429);
      assertThat(untranslated.body()).contains("\"title\":\"Too Many Requests\",\"status\":429");
      assertThat(untranslated.headers().firstValue("Retry-After")).hasValue("7");

      Translator translator = custom.context().getBean(Translator.class);
      translator.next = new SoldOut();
      for (String path :
          List.of("/guarded", "/tenant?tenant=noisy", "/dropped/get", "/dropped/chained")) {
        assertThat(custom.get(path).body()).isEqualTo("sold out");
      }
      translator.next = new Conflict();
      assertThat(custom.get("/guarded").statusCode()).isEqualTo(409);
      translator.next = new IllegalStateException();
      assertThat(custom.get("/guarded").statusCode()).isEqualTo(500);
    }
  }
}
