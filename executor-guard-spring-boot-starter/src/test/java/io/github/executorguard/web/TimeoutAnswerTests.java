package io.github.executorguard.web;

import static io.github.executorguard.web.Server.awaitFreeRequestThreads;
import static io.github.executorguard.web.Server.soon;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.github.executorguard.Guarded;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolTimeoutException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.filter.ShallowEtagHeaderFilter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** What the client gets at a timeout, and that no request thread stays behind. */
class TimeoutAnswerTests {
  private static volatile CompletableFuture<Void> release;
  private static volatile CompletableFuture<Thread> started;
  private static final CompletableFuture<List<Object>> copied = new CompletableFuture<>();
  private static Server server;

  /** Lets the time run out, and waits for the interrupt or else for the test's end. */
  private static void overrun(boolean obeys) throws Exception {
    server.context().getBean(Server.Time.class).runOut();
    if (obeys) {
      release.get();
    } else {
      release.join();
    }
  }

  @Guarded("timed")
  @RestController
  static class Slow {
    @RequestMapping({"/headers", "/buffered/headers", "/blocking/headers"})
    void headers(@RequestParam boolean obeys, HttpServletResponse response) throws Exception {
      response.setStatus(201);
      response.setHeader("Cache-Control", "max-age=3600");
      response.setHeader("X-Task", "set");
      response.addHeader("X-Filter", "task");
      response.addCookie(new Cookie("kept", "yes"));
      response.setContentType("text/csv");
      response.getWriter().write("half");
      try {
        overrun(obeys);
      } finally {
        response.getWriter().write("late");
        response.flushBuffer();
      }
    }

    @RequestMapping("/forwarding")
    void forwarding(HttpServletRequest request, HttpServletResponse response) throws Exception {
      request.getRequestDispatcher("/headers").forward(request, response);
    }

    @RequestMapping("/including")
    void including(HttpServletRequest request, HttpServletResponse response) throws Exception {
      request.getRequestDispatcher("/headers").include(request, response);
    }

    @RequestMapping("/async-started")
    void asyncStarted(@RequestParam boolean obeys, HttpServletRequest request) throws Exception {
      request.startAsync();
      overrun(obeys);
    }

    @RequestMapping("/future")
    CompletableFuture<String> future(@RequestParam boolean obeys, HttpServletResponse response)
        throws Exception {
      response.setHeader("Cache-Control", "max-age=3600");
      response.setHeader("X-Task", "set");
      overrun(obeys);
      return CompletableFuture.completedFuture("late");
    }

    @RequestMapping("/attempt")
    void attempt(boolean last, HttpServletResponse response) throws Exception {
      response.addHeader("X-Last", String.valueOf(last));
      response.getWriter().write("last: " + last);
      if (!last) {
        overrun(true);
      }
    }

    @RequestMapping("/copy")
    void copy(HttpServletRequest request) throws Exception {
      overrun(false);
      Thread.interrupted();
      copied.complete(
          List.of(
              request.getIntHeader("X-Number"),
              request.getIntHeader("X-None"),
              request.getDateHeader("X-Date"),
              request.getDateHeader("X-None"),
              Collections.list(request.getLocales()),
              request.getDispatcherType()));
    }

    @RequestMapping("/streaming")
    StreamingResponseBody streaming(@RequestParam boolean obeys) {
      return out -> {
        try {
          overrun(obeys);
        } catch (Exception e) {
          throw new IOException(e);
        }
      };
    }

    @RequestMapping("/streaming-entity")
    ResponseEntity<StreamingResponseBody> streamingEntity(@RequestParam boolean obeys) {
      return ResponseEntity.ok().header("Cache-Control", "max-age=3600").body(streaming(obeys));
    }

    @RequestMapping("/committed")
    void committed(@RequestParam boolean obeys, OutputStream out) throws Exception {
      out.write('x');
      out.flush();
      overrun(obeys);
    }

    @RequestMapping({"/upload", "/blocking/upload"})
    void upload(InputStream body) throws IOException {
      started.complete(Thread.currentThread());
      body.transferTo(OutputStream.nullOutputStream());
    }

    @RequestMapping("/upload-later")
    CompletableFuture<String> uploadLater(InputStream body) throws IOException {
      upload(body);
      return CompletableFuture.completedFuture("read");
    }

    @RequestMapping("/download")
    void download(OutputStream out) throws IOException {
      started.complete(Thread.currentThread());
      for (int i = 0; i < 10_000; i++) {
        out.write(new byte[65_536]);
      }
    }
  }

  static class Service {
    @Guarded("timed")
    void call(boolean obeys) throws Exception {
      overrun(obeys);
    }

    @Guarded("timed")
    void export(boolean obeys, boolean flush, HttpServletResponse response) throws Exception {
      response.setHeader("Cache-Control", "max-age=3600");
      response.setHeader("X-Task", "set");
      response.getWriter().write("half");
      if (flush) {
        response.flushBuffer();
      }
      overrun(obeys);
    }
  }

  /** On a pool whose clock is real, and which has no timeout. */
  @Guarded("untimed")
  @RestController
  static class Quick {
    @RequestMapping("/watched/future")
    CompletableFuture<String> future(HttpServletResponse response) {
      started.complete(Thread.currentThread());
      return CompletableFuture.completedFuture(String.valueOf(response.getHeader("X-Overlap")));
    }
  }

  @RestController
  static class Plain {
    @Autowired Service service;
    @Autowired Slow slow;
    @Autowired Quick quick;

    @RequestMapping("/export")
    void export(@RequestParam boolean obeys, HttpServletResponse response) throws Exception {
      service.export(obeys, false, response);
    }

    @RequestMapping("/export-committed")
    void committed(@RequestParam boolean obeys, HttpServletResponse response) throws Exception {
      try {
        service.export(obeys, true, response);
      } catch (PoolTimeoutException e) {
        response.setStatus(504);
      }
    }

    @RequestMapping("/retrying")
    void retrying(HttpServletResponse response) throws Exception {
      try {
        slow.attempt(false, response);
      } catch (PoolTimeoutException e) {
        slow.attempt(true, response);
      }
    }

    @RequestMapping("/joining")
    String joining(HttpServletResponse response) {
      return quick.future(response).thenApply(answer -> "joined").join();
    }

    @RequestMapping("/fallback")
    String fallback(@RequestParam boolean obeys, HttpServletResponse response) throws Exception {
      response.setHeader("X-Own", "kept");
      try {
        service.call(obeys);
        return "answer";
      } catch (PoolTimeoutException e) {
        return "fallback";
      }
    }

    @RequestMapping("/fallback-later")
    CompletableFuture<String> later(@RequestParam boolean obeys, HttpServletResponse response)
        throws Exception {
      return CompletableFuture.completedFuture(fallback(obeys, response));
    }
  }

  @Import({Slow.class, Service.class, Plain.class, Quick.class})
  static class Application {
    @Bean
    Filter marker() {
      return (request, response, chain) -> {
        ((HttpServletResponse) response).setHeader("X-Filter", "filter");
        chain.doFilter(request, response);
      };
    }

    /** On its way out, gives the task time to start, and tells whether it did. */
    @Bean
    FilterRegistrationBean<Filter> watching() {
      var registration =
          new FilterRegistrationBean<Filter>((request, response, chain) -> {
            chain.doFilter(request, response);
            Thread task = started.copy().completeOnTimeout(null, 200, TimeUnit.MILLISECONDS).join();
            ((HttpServletResponse) response).setHeader("X-Overlap", "" + (task != null));
          });
      registration.addUrlPatterns("/watched/*");
      return registration;
    }

    @Bean
    FilterRegistrationBean<Filter> buffering() {
      var registration = new FilterRegistrationBean<Filter>(new ShallowEtagHeaderFilter());
      registration.addUrlPatterns("/buffered/*");
      return registration;
    }

    @Bean
    FilterRegistrationBean<Filter> withoutAsync() {
      var registration =
          new FilterRegistrationBean<Filter>(
              (request, response, chain) -> chain.doFilter(request, response));
      registration.addUrlPatterns("/blocking/*");
      registration.setAsyncSupported(false);
      return registration;
    }
  }

  @BeforeAll
  static void start() {
    server = new Server(Application.class, "executor-guard.pools.untimed.core-size=1");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void reset() {
    release = new CompletableFuture<>();
    started = new CompletableFuture<>();
  }

  @AfterEach
  void endTheTask() {
    release.complete(null);
    assertThat(server.pool("timed").awaitIdle(Server.PATIENCE)).isTrue();
    awaitFreeRequestThreads();
  }

  private static HttpResponse<String> get(String path, boolean obeys) throws Exception {
    return server.send(server.request("alice", path + "?obeys=" + obeys).timeout(Server.PATIENCE));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/headers",
        "/buffered/headers",
        "/blocking/headers",
        "/forwarding",
        "/including",
        "/async-started",
        "/future",
        "/export",
        "/streaming-entity",
        "/streaming"
      })
  void the504HasNothingOfTheMethodButItsCookies(String path) throws Exception {
    for (boolean obeys : new boolean[] {true, false}) {
      HttpResponse<String> response = get(path, obeys);
      assertThat(response.statusCode()).isEqualTo(504);
      assertThat(response.body()).startsWith("{").endsWith("too long.\"}");
      assertThat(response.headers().firstValue("Content-Type").orElseThrow())
          .startsWith("application/problem+json");
      assertThat(response.headers().allValues("Cache-Control")).containsExactly("no-store");
      assertThat(response.headers().allValues("X-Task")).isEmpty();
      assertThat(response.headers().allValues("X-Filter")).containsExactly("filter");
      // Spring Security writes its headers before an include, and so as part of the task.
      if (!path.equals("/including")) {
        assertThat(response.headers().allValues("X-Frame-Options")).containsExactly("DENY");
      }
      if (path.endsWith("/headers")) {
        assertThat(response.headers().allValues("Set-Cookie")).containsExactly("kept=yes");
      }
      awaitFreeRequestThreads();
      soon().until(() -> server.pool("timed").snapshot().active() == (obeys ? 0 : 1));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "/fallback, true",
    "/fallback, false",
    "/fallback-later, true",
    "/fallback-later, false"
  })
  void aCallerThatCatchesTheTimeoutKeepsItsResponse(String path, boolean obeys) throws Exception {
    HttpResponse<String> response = get(path, obeys);
    assertThat(response.body()).isEqualTo("fallback");
    assertThat(response.headers().firstValue("X-Own")).hasValue("kept");
    awaitFreeRequestThreads();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommittedResponseIsAborted(boolean obeys) {
    assertThatIOException()
        .isThrownBy(() -> get("/committed", obeys))
        .isNotInstanceOf(HttpTimeoutException.class);
    awaitFreeRequestThreads();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aResponseThatAServiceHadPartlySentIsAborted(boolean obeys) {
    assertThatIOException()
        .isThrownBy(() -> get("/export-committed", obeys))
        .isNotInstanceOf(HttpTimeoutException.class);
  }

  @Test
  void aRetryGetsTheResponseAfresh() throws Exception {
    HttpResponse<String> response = get("/retrying", true);
    assertThat(response.body()).isEqualTo("last: true");
    assertThat(response.headers().allValues("X-Last")).containsExactly("true");
  }

  @Test
  void anAsynchronousControllerStartsOnceTheFiltersHaveReturned() throws Exception {
    assertThat(get("/watched/future", true).body()).isEqualTo("false");
  }

  @Test
  void anAsynchronousControllerStartsAtOnceForACallerThatMayWait() throws Exception {
    assertThat(get("/joining", true).body()).isEqualTo("joined");
  }

  @Test
  void anAbandonedTaskCanReadTypedHeaders() throws Exception {
    server.send(
        server
            .request("alice", "/copy")
            .header("X-Number", "7")
            .header("X-Date", "Thu, 01 Jan 1970 00:00:01 GMT")
            .header("Accept-Language", "de"));
    awaitFreeRequestThreads();
    release.complete(null);
    assertThat(copied.get())
        .containsExactly(7, -1, 1000L, -1L, List.of(Locale.GERMAN), DispatcherType.REQUEST);
  }

  private static boolean isWaitingInStream(Thread worker) {
    ThreadInfo now =
        ManagementFactory.getThreadMXBean().getThreadInfo(worker.threadId(), Integer.MAX_VALUE);
    return Set.of(Thread.State.WAITING, Thread.State.TIMED_WAITING).contains(now.getThreadState())
        && Stream.of(now.getStackTrace())
            .anyMatch(frame -> frame.getClassName().contains("GatedStreams"));
  }

  /** Waits until the task is blocked on its client, and then until it has timed out. */
  private static void timeOutWhenBlocked() throws Exception {
    Thread worker = started.get();
    soon().until(() -> isWaitingInStream(worker));
    long before = server.pool("timed").snapshot().count(Outcome.ABANDONED);
    server.context().getBean(Server.Time.class).runOut();
    soon().until(() -> server.pool("timed").snapshot().count(Outcome.ABANDONED) > before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/upload", "/blocking/upload", "/upload-later"})
  void aStalledUploadIsAnsweredAndHoldsNoRequestThread(String path) throws Exception {
    try (Socket client =
        server.open("POST " + path + " HTTP/1.1\r\nHost: x\r\nContent-Length: 1000\r\n\r\nabc")) {
      timeOutWhenBlocked();
      var answer = new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII));
      assertThat(answer.readLine()).startsWith("HTTP/1.1 504");
      awaitFreeRequestThreads();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/upload", "/blocking/upload", "/upload-later"})
  void aStalledUploadOnHttp2IsAnsweredAndThenInterrupted(String path) throws Exception {
    try (Http2Connection connection = new Http2Connection(server)) {
      connection.begin(1, "alice", path);
      timeOutWhenBlocked();
      assertThat(connection.body(1)).contains("\"status\":504").endsWith("too long.\"}");
      // Sooner than Tomcat's own limit for a read, which is 20 s.
      assertThat(server.pool("timed").awaitIdle(Duration.ofSeconds(15))).isTrue();
    }
  }

  @Test
  void aStalledDownloadHoldsNoRequestThreadAndIsAborted() throws Exception {
    try (Socket client = server.open("GET /download HTTP/1.1\r\nHost: x\r\n\r\n")) {
      timeOutWhenBlocked();
      awaitFreeRequestThreads();
      assertThat(
              new String(client.getInputStream().readAllBytes(), US_ASCII)
                  .endsWith("\r\n0\r\n\r\n"))
          .isFalse();
    }
  }
}
