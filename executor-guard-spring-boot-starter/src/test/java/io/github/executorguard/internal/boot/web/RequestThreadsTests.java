package io.github.executorguard.internal.boot.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.mock.env.MockEnvironment;

/** Servers are told apart by name, so look-alikes do here. HttpErrorTests has real Tomcat. */
class RequestThreadsTests {
  static class TomcatServletWebServerFactory implements WebServerFactory {}

  static class CustomFactory extends TomcatServletWebServerFactory {}

  static class JettyServletWebServerFactory {}

  static class UndertowServletWebServerFactory {}

  private final MockEnvironment settings = new MockEnvironment();

  private OptionalInt threads(Class<?> factory) {
    return RequestThreads.of(factory, settings);
  }

  @Test
  void thePoolsOfAParentContextLearnOfTheChildsServer() {
    GuardedExecutor pool = new GuardedExecutor(PoolProfile.builder("pool").coreSize(1).build());
    new ApplicationContextRunner()
        .withBean(GuardedExecutor.class, () -> pool)
        .run(parent -> {
          try (var child = new GenericApplicationContext(parent)) {
            ServerConfiguration.executorGuardRequestThreads(child)
                .customize(new TomcatServletWebServerFactory());
            assertThat(pool.snapshot().maxHeldCallers()).hasValue(100);
          }
        });
  }

  @Test
  void eachServerHasItsDefault() {
    assertThat(threads(TomcatServletWebServerFactory.class)).hasValue(200);
    assertThat(threads(JettyServletWebServerFactory.class)).hasValue(200);
    assertThat(threads(UndertowServletWebServerFactory.class))
        .hasValue(Math.max(16, 8 * Runtime.getRuntime().availableProcessors()));
    assertThat(threads(Object.class)).isEmpty();
  }

  @Test
  void eachServerReadsItsOwnSetting() {
    settings.setProperty("server.tomcat.threads.max", "10");
    settings.setProperty("server.jetty.threads.max", "20");
    settings.setProperty("server.undertow.threads.worker", "30");
    assertThat(threads(CustomFactory.class)).hasValue(10);
    assertThat(threads(JettyServletWebServerFactory.class)).hasValue(20);
    assertThat(threads(UndertowServletWebServerFactory.class)).hasValue(30);
  }

  @Test
  void virtualThreadsLiftTheLimit() {
    settings.setProperty("spring.threads.virtual.enabled", "true");
    assertThat(RequestThreads.of(CustomFactory.class, settings)).isEmpty();
  }

  @Test
  void jettyKeepsItsLimitWithVirtualThreads() {
    settings.setProperty("spring.threads.virtual.enabled", "true");
    settings.setProperty("server.jetty.threads.max", "20");
    assertThat(RequestThreads.of(JettyServletWebServerFactory.class, settings)).hasValue(20);
  }
}
