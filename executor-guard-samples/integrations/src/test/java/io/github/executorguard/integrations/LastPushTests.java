package io.github.executorguard.integrations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.GuardedExecutor;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.logging.LoggingMeterRegistry;
import io.micrometer.core.instrument.logging.LoggingRegistryConfig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A push registry's last push includes what the pools lost as the application closed. */
class LastPushTests {
  @Configuration
  @EnableAutoConfiguration
  static class Pushing {
    final List<String> pushed = new CopyOnWriteArrayList<>();

    @Bean
    LoggingMeterRegistry registry() {
      // The clock stands still, so that no step ends during the test.
      return new LoggingMeterRegistry(LoggingRegistryConfig.DEFAULT, new MockClock(), pushed::add);
    }
  }

  @Test
  void theDroppedCounterIsPushedAfterTheDrain() {
    List<String> pushed;
    try (var context =
        new SpringApplicationBuilder(Pushing.class)
            .run(
                "--spring.main.web-application-type=none",
                "--executor-guard.shutdown.timeout=10ms",
                "--executor-guard.pools.work.core-size=1",
                "--executor-guard.pools.work.dropped-counter=usage.dropped")) {
      pushed = context.getBean(Pushing.class).pushed;
      GuardedExecutor pool = context.getBean(GuardedExecutor.class);
      for (int i = 0; i < 8; i++) {
        pool.submit(() -> new CompletableFuture<>().get());
      }
      await().forever().until(() -> pool.getQueueSize() == 7 && pool.getActiveCount() == 1);
    }

    assertThat(pushed)
        .anyMatch(line -> line.matches("usage\\.dropped\\{name=work}.* delta_count=7\\b.*"));
  }
}
