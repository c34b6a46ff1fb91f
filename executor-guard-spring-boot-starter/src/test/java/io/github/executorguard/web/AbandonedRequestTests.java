package io.github.executorguard.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;
import static org.springframework.test.util.ReflectionTestUtils.invokeMethod;

import io.github.executorguard.Guarded;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.catalina.startup.Tomcat;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.annotation.RequestScope;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.context.request.WebRequest;

/**
 * Alice's task outlives her request, and goes on while Tomcat serves Bob with the same request and
 * response objects. The tasks make the assertions, and the test thread collects their result.
 */
class AbandonedRequestTests {
  private static final List<ServletRequest> tomcatsRequests = new CopyOnWriteArrayList<>();
  private static final List<String> destroyed = new CopyOnWriteArrayList<>();
  private static volatile CompletableFuture<Void> bobHasArrived;
  private static volatile CompletableFuture<Void> aliceHasFinished;
  private static Server server;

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
    @Autowired Server.Time time;
    @Autowired Basket basket;
    @Autowired HttpServletRequest injectedRequest;
    @Autowired HttpServletResponse injectedResponse;

    private void outliveTheRequest(ThrowingCallable afterwards) {
      time.runOut();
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
    void reads(HttpServletRequest argument, HttpServletRequestWrapper wrapper, WebRequest web) {
      argument.setAttribute("owner", "alice");
      var headerValues = argument.getHeaders("X-Owner");
      var parameters = argument.getParameterMap();
      outliveTheRequest(
          () -> {
            for (HttpServletRequest request :
                List.of(argument, wrapper, injectedRequest, held().getRequest())) {
              assertThat(request.getAttribute("owner")).isEqualTo("alice");
              assertThat(request.getHeader("x-owner")).isEqualTo("alice");
              assertThat(request.getParameter("q")).isEqualTo("alice");
              assertThat(request.getUserPrincipal().getName()).isEqualTo("alice");
              assertThat(request.getRequestURI()).isEqualTo("/reads");
              assertThat(request.getSession(false)).isNull();
              assertRefused(request::getSession);
              assertRefused(request::getInputStream);
              assertRefused(request::startAsync);
            }
            assertRefused(wrapper::getRequest);
            assertThat(web.getHeader("X-Owner")).isEqualTo("alice");
            assertThat(Collections.list(headerValues)).containsExactly("alice");
            assertThat(parameters.get("q")).containsExactly("alice");
            assertThat(SecurityContextHolder.getContext().getAuthentication().getName())
                .isEqualTo("alice");
            argument.setAttribute("owner", "late");
            assertThat(argument.getAttribute("owner")).isEqualTo("late");
          });
    }

    @RequestMapping("/response")
    void response(HttpServletResponse argument) throws IOException {
      argument.setHeader("X-Alice", "early");
      argument.setContentLength(5000);
      Writer writer = argument.getWriter();
      writer.write("half an answer");
      outliveTheRequest(
          () -> {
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
      outliveTheRequest(
          () -> {
            assertRefused(in::readAllBytes);
            assertRefused(() -> out.write('x'));
            assertRefused(out::close);
          });
    }

    @RequestMapping("/text")
    void text(Reader in, Writer out) {
      outliveTheRequest(
          () -> {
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
      outliveTheRequest(
          () -> {
            assertThat(basket.owner()).isNull();
            basket.claim("alice");
          });
    }

    @RequestMapping("/committed")
    void committed(OutputStream out) throws IOException {
      out.write('x');
      out.flush();
      time.runOut();
      bobHasArrived.join();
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
          new FilterRegistrationBean<Filter>(
              (request, response, chain) -> {
                tomcatsRequests.add(request);
                chain.doFilter(request, response);
              });
      registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
      return registration;
    }
  }

  @BeforeAll
  static void start() {
    server =
        new Server(
            Application.class, "server.tomcat.threads.max=1", "server.tomcat.threads.min-spare=1");
    // Tomcat's own guard would hide a leak. The types on the way to it differ between Boot lines.
    Object webServer = invokeMethod(server.context(), "getWebServer");
    Tomcat tomcat = invokeMethod(webServer, "getTomcat");
    tomcat.getConnector().setDiscardFacades(false);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void reset() {
    assertThat(server.pool("timed").awaitIdle(Duration.ofMinutes(1))).isTrue();
    tomcatsRequests.clear();
    destroyed.clear();
    bobHasArrived = new CompletableFuture<>();
    aliceHasFinished = new CompletableFuture<>();
  }

  private static HttpResponse<String> post(String user, String path) throws Exception {
    return server.send(
        server.request(user, path + "?q=" + user).POST(BodyPublishers.ofString(user)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/reads", "/response", "/bytes", "/text", "/bean", "/late-bean"})
  void anAbandonedTaskTouchesNothingOfTheNextRequest(String path) throws Exception {
    HttpResponse<String> alices = post("alice", path);
    HttpResponse<String> bobs = post("bob", "/bob");
    aliceHasFinished.get();

    assertThat(tomcatsRequests.get(1)).isSameAs(tomcatsRequests.get(0));
    assertThat(alices.statusCode()).isEqualTo(504);
    assertThat(alices.body()).startsWith("{").endsWith("}");
    assertThat(alices.headers().firstValue("X-Alice")).isEmpty();
    assertThat(bobs.statusCode()).isEqualTo(200);
    assertThat(bobs.body()).isEqualTo("bob bob 3");
    assertThat(bobs.headers().firstValue("X-Alice")).isEmpty();
    // Bob's bean is destroyed after his response is sent, and must not spill into the next test.
    await().untilAsserted(() -> assertThat(destroyed).contains("bob"));
    if (path.endsWith("bean")) {
      await().untilAsserted(() -> assertThat(destroyed).containsOnlyOnce("alice", "bob"));
    }
  }

  @Test
  void aCommittedResponseIsAborted() {
    try {
      assertThatIOException().isThrownBy(() -> post("alice", "/committed"));
    } finally {
      bobHasArrived.complete(null);
    }
  }
}
