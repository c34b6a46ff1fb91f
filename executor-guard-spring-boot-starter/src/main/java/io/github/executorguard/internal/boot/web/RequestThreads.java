package io.github.executorguard.internal.boot.web;

import java.util.OptionalInt;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Reads a servlet server's thread count from settings, which both Boot lines spell alike. */
final class RequestThreads {
  private static final int BOOT_DEFAULT = 200;

  private RequestThreads() {}

  /** Returns the most threads that serve requests; empty if unbounded or unknown. */
  static OptionalInt of(Class<?> serverFactory, Environment environment) {
    Binder settings = Binder.get(environment);
    boolean virtual = settings.bind("spring.threads.virtual.enabled", Boolean.class).orElse(false);
    for (Class<?> type = serverFactory; type != null; type = type.getSuperclass()) {
      OptionalInt threads =
          switch (type.getSimpleName()) {
            case "TomcatServletWebServerFactory" ->
                read(settings, "server.tomcat.threads.max", BOOT_DEFAULT);
            case "JettyServletWebServerFactory" ->
                read(settings, "server.jetty.threads.max", BOOT_DEFAULT);
            case "UndertowServletWebServerFactory" ->
                read(
                    settings,
                    "server.undertow.threads.worker",
                    8 * Math.max(2, Runtime.getRuntime().availableProcessors()));
            default -> OptionalInt.empty();
          };
      if (threads.isPresent()) {
        // Boot limits Jetty's virtual threads by the same setting.
        return virtual && !type.getSimpleName().startsWith("Jetty") ? OptionalInt.empty() : threads;
      }
    }
    return OptionalInt.empty();
  }

  /** Boot ignores a count that is not positive. */
  private static OptionalInt read(Binder settings, String key, int byDefault) {
    int threads = settings.bind(key, Integer.class).orElse(0);
    return OptionalInt.of(threads > 0 ? threads : byDefault);
  }
}
