package io.github.executorguard.durable;

import io.github.executorguard.internal.boot.durable.wiring.DurableConfiguration;
import io.github.executorguard.internal.boot.durable.wiring.DurablePools;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Keeps the calls of {@link Durable} methods in the database until they are done. */
@AutoConfiguration
@Import(DurableConfiguration.class)
public final class DurableAutoConfiguration {
  @Bean
  DeadWork executorGuardDeadWork(DurablePools pools) {
    return new DeadWork(pools);
  }
}
