package io.github.executorguard.samples.slowapi;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** One set-up, running on Tomcat with its default 200 threads. */
final class Service implements AutoCloseable {
  @EnableAutoConfiguration
  static class Application {}

  final Backend backend = new Backend();
  final ConfigurableApplicationContext context;

  /** The request threads that are inside a slow request, now and at most. */
  final AtomicInteger held = new AtomicInteger();

  final AtomicInteger peakHeld = new AtomicInteger();

  Service(SetUp setUp, String... properties) {
    context =
        new SpringApplicationBuilder(Application.class)
            .profiles(setUp.name().toLowerCase(Locale.ROOT))
            .properties(properties)
            .registerShutdownHook(false)
            .initializers((GenericApplicationContext beans) -> {
              beans.registerBean(Backend.class, () -> backend);
              beans.registerBean("heldThreads", Filter.class, () -> this::countHeld);
              setUp.register(beans, backend);
            })
            .run();
  }

  private void countHeld(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    int slow = ((HttpServletRequest) request).getRequestURI().equals("/slow") ? 1 : 0;
    peakHeld.accumulateAndGet(held.addAndGet(slow), Math::max);
    try {
      chain.doFilter(request, response);
    } finally {
      held.addAndGet(-slow);
    }
  }

  InetSocketAddress address() {
    return new InetSocketAddress(
        InetAddress.getLoopbackAddress(),
        context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
  }

  @Override
  public void close() {
    context.close();
  }
}
