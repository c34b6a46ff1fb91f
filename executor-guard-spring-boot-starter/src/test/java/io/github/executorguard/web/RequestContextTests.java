package io.github.executorguard.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.Guarded;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.Serializable;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.WebDataBinder;
import org.springframework.web.bind.annotation.InitBinder;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.annotation.SessionScope;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.multipart.MultipartHttpServletRequest;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Mono;

/** What a task knows of its request, through {@code @Guarded} and through {@code @Async}. */
class RequestContextTests {
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final String ALICE = "alice fr " + TRACE + " " + TRACE;

  private static Server server;
  private static volatile SseEmitter emitter;

  static class Witness {
    @Autowired Tracer tracer;

    String describe() {
      Authentication user = SecurityContextHolder.getContext().getAuthentication();
      Span span = tracer.currentSpan();
      return String.join(
          " ",
          user == null ? null : user.getName(),
          LocaleContextHolder.getLocaleContext() == null
              ? null
              : LocaleContextHolder.getLocale().getLanguage(),
          span == null ? null : span.context().traceId(),
          MDC.get("traceId"));
    }

    private String describeThenSpoil() {
      String seen = Thread.currentThread().getName().split("-", 2)[0] + " " + describe();
      SecurityContextHolder.getContext().setAuthentication(null);
      MDC.clear();
      return seen;
    }

    @Async("carrying")
    CompletableFuture<String> carrying() {
      return CompletableFuture.completedFuture(describeThenSpoil());
    }

    @Async("plain")
    CompletableFuture<String> plain() {
      return CompletableFuture.completedFuture(describeThenSpoil());
    }

    @Guarded("carrying")
    String guarded() {
      return describeThenSpoil();
    }
  }

  @SessionScope
  static class Visits implements Serializable {
    private static final long serialVersionUID = 1L;
    private int count;

    int next() {
      return ++count;
    }
  }

  /**
   * Writes once the filters have returned. Spring Security adds its headers then, or at the first
   * write, and is not safe if both happen at once.
   */
  private static StreamingResponseBody streamOf(Supplier<String> text) {
    return out -> {
      Server.awaitFreeRequestThreads();
      out.write(text.get().getBytes(UTF_8));
    };
  }

  /** Its interface would give it a JDK proxy, in which Spring MVC finds no handlers. */
  @Guarded("plain")
  @RestController
  static class Whole implements Supplier<String> {
    @Autowired Witness witness;
    @Autowired Visits visits;
    @Autowired HttpServletRequest injected;

    @Override
    public String get() {
      return witness.describe();
    }

    @ModelAttribute
    void model(HttpServletRequest request) {
      request.setAttribute("early", Thread.currentThread().getName());
    }

    @InitBinder
    void binder(WebDataBinder binder, HttpServletRequest request) {
      request.setAttribute("binder", Thread.currentThread().getName());
    }

    @RequestMapping("/whole")
    String whole(@RequestParam String q) {
      return "%s %s %s %.3s %.3s"
          .formatted(
              Thread.currentThread().getName(),
              get(),
              q,
              injected.getAttribute("early"),
              injected.getAttribute("binder"));
    }

    @RequestMapping("/bob-only")
    @PreAuthorize("hasRole('bob')")
    String bobOnly() {
      return "welcome";
    }

    @RequestMapping("/echo")
    void echo(HttpServletRequest request, HttpServletResponse response) throws IOException {
      response.setStatus(201);
      response.setContentType("text/plain;charset=UTF-8");
      request.getReader().transferTo(response.getWriter());
    }

    @RequestMapping("/upload")
    byte[] upload(MultipartHttpServletRequest request) throws IOException {
      return request.getFile("file").getBytes();
    }

    @RequestMapping("/stream")
    StreamingResponseBody stream(HttpServletRequest request) {
      return streamOf(() -> request.getHeader("X-Owner"));
    }

    @RequestMapping("/forward")
    void forward(HttpServletRequest request, HttpServletResponse response) throws Exception {
      request.getRequestDispatcher("/bob-only").forward(request, response);
    }

    @RequestMapping("/include")
    void include(HttpServletRequest request, HttpServletResponse response) throws Exception {
      response.getOutputStream().print("before ");
      request.getRequestDispatcher("/bob-only").include(request, response);
      response.getOutputStream().print(" after");
    }

    @RequestMapping("/parts")
    byte[] parts(HttpServletRequest request) throws Exception {
      return request.getPart("file").getInputStream().readAllBytes();
    }

    @RequestMapping("/stream-thread")
    ResponseEntity<StreamingResponseBody> streamThread() {
      return ResponseEntity.accepted()
          .header("X-Kept", "yes")
          .body(streamOf(() -> Thread.currentThread().getName()));
    }

    @RequestMapping("/start-async")
    void startAsync(HttpServletRequest request) {
      AsyncContext async = request.startAsync();
      async.start(() -> {
        ((HttpServletResponse) async.getResponse()).setStatus(202);
        async.complete();
      });
    }

    @RequestMapping("/dispatch")
    void dispatch(HttpServletRequest request) {
      request.startAsync().dispatch("/whole?q=dispatched");
    }

    @RequestMapping("/events")
    SseEmitter events() {
      emitter = new SseEmitter();
      return emitter;
    }

    @RequestMapping("/redirect")
    void redirect(HttpServletResponse response) throws IOException {
      response.sendRedirect("/elsewhere");
    }

    @RequestMapping("/teapot")
    void teapot(HttpServletResponse response) throws IOException {
      response.sendError(418);
    }

    @RequestMapping("/future")
    CompletableFuture<String> future() {
      String seen = get() + " " + injected.getHeader("X-Owner") + " " + visits.next();
      return CompletableFuture.supplyAsync(() -> seen);
    }

    @RequestMapping("/mono")
    Mono<String> mono() {
      return Mono.fromSupplier(
          () -> get() + " " + injected.getHeader("X-Owner") + " " + visits.next());
    }

    @RequestMapping("/visits")
    int visits() {
      return visits.next();
    }
  }

  @RestController
  static class Caller {
    @Autowired Witness witness;

    @RequestMapping("/call")
    String call(@RequestParam String by) {
      Object attributes = RequestContextHolder.getRequestAttributes();
      String inside =
          switch (by) {
            case "async" -> witness.carrying().join();
            case "guarded" -> witness.guarded();
            default -> witness.plain().join();
          };
      assertThat(RequestContextHolder.getRequestAttributes()).isSameAs(attributes);
      return inside + ", then " + witness.describe();
    }
  }

  @Import({Witness.class, Visits.class, Whole.class, Caller.class})
  static class Application {}

  @BeforeAll
  static void start() {
    server =
        new Server(
            Application.class,
            "spring.aop.proxy-target-class=false",
            "spring.main.lazy-initialization=true",
            "executor-guard.pools.plain.core-size=1",
            "executor-guard.pools.carrying.core-size=1",
            "executor-guard.pools.carrying.queue-capacity=0",
            "executor-guard.pools.carrying.rejection=caller-runs",
            "executor-guard.pools.carrying.propagate-context=true");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static String traced(String path) throws Exception {
    return server
        .send(
            server
                .request("alice", path)
                .header("Accept-Language", "fr")
                .header("traceparent", "00-" + TRACE + "-00f067aa0ba902b7-01"))
        .body();
  }

  @Test
  void aGuardedControllerHasItsContextAndLeavesNoneOnTheWorker() throws Exception {
    assertThat(traced("/whole?q=x")).matches("plain-1 " + ALICE + " x (htt htt|qtp qtp)");
    assertThat(traced("/call?by=plain")).isEqualTo("plain null null null null, then " + ALICE);
    assertThat(server.pool("plain").submit(RequestContextHolder::getRequestAttributes).get())
        .isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"async", "guarded"})
  void contextIsCarriedAndTheCallerKeepsItsOwnUnderCallerRunsToo(String by) throws Exception {
    assertThat(traced("/call?by=" + by)).isEqualTo("carrying " + ALICE + ", then " + ALICE);

    var release = new CompletableFuture<Void>();
    var holder = server.pool("carrying").submit(release::join);
    try {
      assertThat(traced("/call?by=" + by)).matches("(http|qtp\\d+) " + ALICE + ", then " + ALICE);
    } finally {
      release.complete(null);
      holder.get();
    }
  }

  @Test
  void methodSecurityChecksTheCaller() throws Exception {
    assertThat(server.send(server.request("bob", "/bob-only")).body()).isEqualTo("welcome");
    assertThat(server.get("/bob-only").statusCode()).isEqualTo(403);
  }

  @Test
  void aTaskCanForward() throws Exception {
    assertThat(server.send(server.request("bob", "/forward")).body()).isEqualTo("welcome");
  }

  @Test
  void aTaskCanIncludeRedirectAndSendAnError() throws Exception {
    assertThat(server.send(server.request("bob", "/include")).body())
        .isEqualTo("before welcome after");
    assertThat(server.get("/redirect").headers().firstValue("Location").orElseThrow())
        .endsWith("/elsewhere");
    assertThat(server.get("/teapot").body()).contains("\"status\":418");
  }

  @Test
  void aTaskCanStartAsync() throws Exception {
    assertThat(server.get("/start-async").statusCode()).isEqualTo(202);
    assertThat(server.get("/dispatch").body()).startsWith("plain-1").contains("dispatched");
  }

  @Test
  void eventsAreSentAfterTheTaskHasEnded() throws Exception {
    var answer =
        server
            .http1()
            .sendAsync(server.request("alice", "/events").build(), BodyHandlers.ofLines());
    Server.soon().until(() -> emitter != null);
    Server.awaitFreeRequestThreads();
    emitter.send("one");
    Iterator<String> lines = answer.get().body().filter(line -> !line.isEmpty()).iterator();
    assertThat(lines.next()).matches("data: ?one");
    emitter.send("two");
    emitter.complete();
    assertThat(lines).toIterable().singleElement().asString().matches("data: ?two");
  }

  @Test
  void aStreamingBodyIsWrittenOnThePool() throws Exception {
    HttpResponse<String> response = server.get("/stream-thread");
    assertThat(response.statusCode()).isEqualTo(202);
    assertThat(response.headers().firstValue("X-Kept")).hasValue("yes");
    assertThat(response.body()).isEqualTo("plain-1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/future", "/mono"})
  void anAsynchronousControllerHasItsContextAndRequest(String path) throws Exception {
    assertThat(traced(path)).isEqualTo(ALICE + " alice 1");
  }

  @Test
  void bodiesPassThrough() throws Exception {
    HttpResponse<String> echo =
        server.send(server.request("alice", "/echo").POST(BodyPublishers.ofString("héllo\n")));
    assertThat(echo.statusCode()).isEqualTo(201);
    assertThat(echo.body()).isEqualTo("héllo\n");

    String form =
        "--b\r\nContent-Disposition: form-data; name=file; filename=f\r\n\r\ncontent\r\n--b--\r\n";
    var upload =
        server
            .request("alice", "/upload")
            .header("Content-Type", "multipart/form-data; boundary=b")
            .POST(BodyPublishers.ofString(form));
    assertThat(server.send(upload).body()).isEqualTo("content");
    assertThat(server.send(upload.uri(upload.build().uri().resolve("/parts"))).body())
        .isEqualTo("content");
  }

  @Test
  void whatATaskReturnsMayGoOnUsingTheRequest() throws Exception {
    assertThat(server.get("/stream").body()).isEqualTo("alice");
  }

  @Test
  void aSessionBeginsAndContinuesOnThePool() throws Exception {
    HttpResponse<String> first = server.get("/visits");
    String cookie = first.headers().firstValue("Set-Cookie").orElseThrow().split(";", 2)[0];
    assertThat(first.body()).isEqualTo("1");
    assertThat(server.send(server.request("alice", "/visits").header("Cookie", cookie)).body())
        .isEqualTo("2");
  }
}
