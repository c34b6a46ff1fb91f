package io.github.executorguard.operations;

import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import io.github.executorguard.internal.boot.actuator.EndpointConfiguration;
import io.github.executorguard.internal.boot.actuator.HealthConfiguration;
import io.github.executorguard.internal.boot.checks.CheckRunner;
import io.github.executorguard.internal.boot.refresh.RefreshConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Import;

/** Checks, reports on and changes running pools. */
@AutoConfiguration(after = ExecutorGuardAutoConfiguration.class)
@ConditionalOnBean(name = "executorGuardSettings") // a search by type would visit every bean
@Import({
  CheckRunner.class,
  RefreshConfiguration.class,
  EndpointConfiguration.class,
  HealthConfiguration.class
})
public final class ExecutorGuardOperationsAutoConfiguration {}
