package io.github.executorguard.samples.durable;

import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts a Boot application around one bean. */
final class Applications {
  @EnableAutoConfiguration
  static class Automatic {}

  private Applications() {}

  static ConfigurableApplicationContext start(
      Class<?> bean, String url, int connections, String... settings) {
    return new SpringApplicationBuilder(Automatic.class, bean)
        .bannerMode(Banner.Mode.OFF)
        .properties(
            "spring.datasource.url=" + url,
            "spring.datasource.hikari.maximum-pool-size=" + connections,
            "executor-guard.durable.initialize-schema=always")
        .properties(Stream.of(settings).map(s -> "executor-guard." + s).toArray(String[]::new))
        .run();
  }
}
