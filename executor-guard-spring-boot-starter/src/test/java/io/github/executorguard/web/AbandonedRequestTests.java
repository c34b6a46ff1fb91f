package io.github.executorguard.web;

import static io.github.executorguard.web.Server.awaitFreeRequestThreads;
import static io.github.executorguard.web.Server.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.springframework.test.util.ReflectionTestUtils.invokeMethod;

import io.github.executorguard.Guarded;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolTimeoutException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.net.http.HttpClient;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.http.HttpEntity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.annotation.RequestScope;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.context.request.WebRequest;

/**
 * Alice's task outlives her request, and goes on while the server serves Bob, on her connection if
 * it is still open. The tasks make the assertions, and the test thread collects their result.
 */
class AbandonedRequestTests {
  private static volatile Ending ending;
  private static volatile HttpServletRequest keptByFilter;
  private static volatile CompletableFuture<Void> aliceHasStarted;
  private static final List<String> destroyed = new CopyOnWriteArrayList<>();
  private static volatile CompletableFuture<Void> bobHasArrived;
  private static volatile CompletableFuture<Void> aliceHasFinished;
  private static Server server;

  /** How Alice's request ends. */
  enum Ending {
    TIMEOUT,
    TIMEOUT_ON_HTTP2,
    ERROR_PAGE,
    UNHANDLED,
    RESET_BEFORE_TIMEOUT,
    RESET_AFTER_TIMEOUT
  }

  @RequestScope
  static class Basket implements DisposableBean {
    private String owner;

    String owner() {
      return owner;
    }

    void claim(String owner) {
      this.owner = owner;
    }

    @Override
    public void destroy() {
      destroyed.add(owner);
    }
  }

  @Guarded("timed")
  @RestController
  static class Alice {
    @Autowired Basket basket;
    @Autowired HttpServletRequest injectedRequest;
    @Autowired HttpServletResponse injectedResponse;

    private void outliveTheRequest(ThrowingCallable afterwards) {
      aliceHasStarted.complete(null);
      bobHasArrived.join();
      try {
        afterwards.call();
        aliceHasFinished.complete(null);
      } catch (Throwable failure) {
        aliceHasFinished.completeExceptionally(failure);
      }
    }

    private static void assertRefused(ThrowingCallable touch) {
      assertThatIllegalStateException().isThrownBy(touch).withMessageContaining("request is over");
    }

    private static ServletRequestAttributes held() {
      return (ServletRequestAttributes) RequestContextHolder.currentRequestAttributes();
    }

    @RequestMapping("/reads")
    void reads(
        HttpServletRequest argument,
        HttpServletRequestWrapper wrapper,
        WebRequest web,
        HttpEntity<String> entity) {
      HttpServletRequest kept = keptByFilter;
      argument.setAttribute("owner", "alice");
      var headerValues = argument.getHeaders("X-Owner");
      var parameters = argument.getParameterMap();
      outliveTheRequest(() -> {
        for (HttpServletRequest request :
            List.of(argument, wrapper, kept, injectedRequest, held().getRequest())) {
          assertThat(request.getAttribute("owner")).isEqualTo("alice");
          assertThat(request.getHeader("x-owner")).isEqualTo("alice");
          assertThat(request.getParameter("q")).isEqualTo("alice");
          assertThat(request.getRequestURI()).isEqualTo("/reads");
          assertThat(request.getSession(false)).isNull();
          assertRefused(request::getSession);
          assertRefused(request::getInputStream);
          assertRefused(request::startAsync);
        }
        assertThat(argument.getUserPrincipal().getName()).isEqualTo("alice");
        assertThat(entity.getHeaders().getFirst("X-Owner")).isEqualTo("alice");
        assertThat(web.getHeader("X-Owner")).isEqualTo("alice");
        assertThat(Collections.list(headerValues)).containsExactly("alice");
        assertThat(parameters.get("q")).containsExactly("alice");
        assertThat(SecurityContextHolder.getContext().getAuthentication().getName())
            .isEqualTo("alice");
        argument.setAttribute("owner", "late");
        assertThat(argument.getAttribute("owner")).isEqualTo("late");
      });
    }

    @RequestMapping("/future")
    CompletableFuture<String> future(HttpEntity<String> entity, HttpServletResponse response) {
      response.setHeader("X-Alice", "early");
      outliveTheRequest(() -> {
        assertThat(entity.getHeaders().getFirst("X-Owner")).isEqualTo("alice");
        assertThat(injectedRequest.getParameter("q")).isEqualTo("alice");
        assertRefused(() -> response.setHeader("X-Alice", "late"));
      });
      return CompletableFuture.completedFuture("late");
    }

    @RequestMapping("/unwrapped")
    void unwrapped(HttpServletRequest argument) {
      ServletRequest inner = argument;
      while (inner instanceof ServletRequestWrapper wrapper) {
        inner = wrapper.getRequest();
      }
      HttpServletRequest servers = (HttpServletRequest) inner;
      outliveTheRequest(() -> assertThat(servers.getHeader("X-Owner")).isEqualTo("alice"));
    }

    @RequestMapping("/response")
    void response(HttpServletResponse argument) throws IOException {
      argument.setHeader("X-Alice", "early");
      argument.setContentLength(5000);
      Writer writer = argument.getWriter();
      writer.write("half an answer");
      outliveTheRequest(() -> {
        for (HttpServletResponse response :
            List.of(argument, injectedResponse, held().getResponse())) {
          assertRefused(() -> response.setHeader("X-Alice", "late"));
          assertRefused(() -> response.sendError(418));
        }
        assertRefused(() -> writer.write("late"));
      });
    }

    @RequestMapping("/bytes")
    void bytes(InputStream in, OutputStream out) {
      outliveTheRequest(() -> {
        assertRefused(in::readAllBytes);
        assertRefused(() -> out.write('x'));
        assertRefused(out::close);
      });
    }

    @RequestMapping("/text")
    void text(Reader in, Writer out) {
      outliveTheRequest(() -> {
        assertRefused(in::read);
        assertRefused(() -> out.write("late"));
      });
    }

    @RequestMapping("/bean")
    void bean() {
      basket.claim("alice");
      outliveTheRequest(() -> assertThat(basket.owner()).isEqualTo("alice"));
    }

    @RequestMapping("/late-bean")
    void lateBean() {
      outliveTheRequest(() -> {
        assertThat(basket.owner()).isNull();
        basket.claim("alice");
      });
    }

    @ExceptionHandler
    void timedOut(PoolTimeoutException timeout, HttpServletResponse response) throws IOException {
      switch (ending) {
        case ERROR_PAGE -> response.sendError(504);
        case UNHANDLED -> response.setStatus(504); // and a filter then fails
        default -> throw timeout;
      }
    }
  }

  @RestController
  static class Bob {
    @Autowired Basket basket;

    @RequestMapping("/bob")
    String bob(HttpServletRequest request, InputStream body) throws IOException {
      request.setAttribute("owner", "bob");
      basket.claim(request.getParameter("q"));
      bobHasArrived.complete(null);
      aliceHasFinished.exceptionally(reportedByTheTest -> null).join();
      return request.getAttribute("owner")
          + " "
          + basket.owner()
          + " "
          + body.readAllBytes().length;
    }
  }

  @Import({Alice.class, Bob.class, Basket.class})
  static class Application {
    @Bean
    FilterRegistrationBean<Filter> recorder() {
      var registration =
          new FilterRegistrationBean<Filter>((request, response, chain) -> {
            keptByFilter = (HttpServletRequest) request;
            chain.doFilter(request, response);
            if (ending == Ending.UNHANDLED && ((HttpServletResponse) response).getStatus() == 504) {
              throw new IllegalStateException("A filter failed");
            }
          });
      registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
      registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
      return registration;
    }
  }

  @BeforeAll
  static void start() {
    server = new Server(Application.class);
    // Tomcat's own guard would hide a leak. The types on the way to it differ between Boot lines.
    Object webServer = invokeMethod(server.context(), "getWebServer");
    if (webServer.getClass().getSimpleName().startsWith("Tomcat")) {
      Object tomcat = invokeMethod(webServer, "getTomcat");
      Object connector = invokeMethod(tomcat, "getConnector");
      invokeMethod(connector, "setDiscardFacades", false);
    }
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void reset() {
    assertThat(server.pool("timed").awaitIdle(Server.PATIENCE)).isTrue();
    aliceHasStarted = new CompletableFuture<>();
    destroyed.clear();
    bobHasArrived = new CompletableFuture<>();
    aliceHasFinished = new CompletableFuture<>();
  }

  @AfterEach
  void releaseAlice() {
    bobHasArrived.complete(null);
  }

  private static CompletableFuture<HttpResponse<String>> post(
      HttpClient client, String user, String path) {
    return client.sendAsync(
        server.request(user, path + "?q=" + user).POST(BodyPublishers.ofString(user)).build(),
        BodyHandlers.ofString());
  }

  static Stream<Arguments> requests() {
    Stream<Arguments> gated =
        Stream.of("/reads", "/future", "/response", "/bytes", "/text", "/bean", "/late-bean")
            .flatMap(path -> Stream.of(Ending.values()).map(end -> arguments(path, end)));
    // The server's own object is safe for as long as the request can be kept open.
    return Stream.concat(
        gated,
        Stream.of(Ending.TIMEOUT, Ending.TIMEOUT_ON_HTTP2)
            .map(end -> arguments("/unwrapped", end)));
  }

  @ParameterizedTest
  @MethodSource("requests")
  void anAbandonedTaskTouchesNothingOfTheNextRequest(String path, Ending end) throws Exception {
    ending = end;
    HttpClient client = end == Ending.TIMEOUT_ON_HTTP2 ? server.http2() : server.http1();
    String bobsBody;
    if (end == Ending.RESET_BEFORE_TIMEOUT || end == Ending.RESET_AFTER_TIMEOUT) {
      bobsBody = resetAliceThenServeBob(path, end);
    } else {
      var answer = post(client, "alice", path);
      aliceHasStarted.get();
      server.context().getBean(Server.Time.class).runOut();
      HttpResponse<String> alices = answer.get();
      assertThat(alices.statusCode()).isEqualTo(end == Ending.UNHANDLED ? 500 : 504);
      assertThat(alices.body()).startsWith("{").endsWith("}");
      assertThat(alices.headers().firstValue("X-Alice")).isEmpty();
      awaitFreeRequestThreads();
      HttpResponse<String> bobs = post(client, "bob", "/bob").get();
      assertThat(bobs.statusCode()).isEqualTo(200);
      assertThat(bobs.headers().firstValue("X-Alice")).isEmpty();
      bobsBody = bobs.body();
    }
    aliceHasFinished.get();

    assertThat(bobsBody).isEqualTo("bob bob 3");
    // Bob's bean is destroyed after his response is sent, and must not spill into the next test.
    soon().untilAsserted(() -> assertThat(destroyed).contains("bob"));
    if (path.endsWith("bean")) {
      soon().untilAsserted(() -> assertThat(destroyed).containsOnlyOnce("alice", "bob"));
    }
  }

  private static String resetAliceThenServeBob(String path, Ending end) throws Exception {
    long abandoned = server.pool("timed").snapshot().count(Outcome.ABANDONED);
    try (Http2Connection connection = new Http2Connection(server)) {
      connection.post(1, "alice", path + "?q=alice");
      // Tomcat drops the connection if a stream is reset whose body arrived after its answer.
      connection.awaitDelivery();
      aliceHasStarted.get();
      if (end == Ending.RESET_BEFORE_TIMEOUT) {
        connection.reset(1);
      }
      server.context().getBean(Server.Time.class).runOut();
      if (end == Ending.RESET_AFTER_TIMEOUT) {
        assertThat(connection.body(1)).contains("504");
        connection.reset(1);
      }
      soon().until(() -> server.pool("timed").snapshot().count(Outcome.ABANDONED) > abandoned);
      awaitFreeRequestThreads();
      connection.post(3, "bob", "/bob?q=bob");
      return connection.body(3);
    }
  }
}
