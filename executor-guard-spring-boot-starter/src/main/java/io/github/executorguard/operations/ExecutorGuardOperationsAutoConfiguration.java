package io.github.executorguard.operations;

import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import io.github.executorguard.autoconfigure.ExecutorGuardSettings;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Import;

/** Checks, reports on and changes running pools. */
@AutoConfiguration(after = ExecutorGuardAutoConfiguration.class)
@ConditionalOnBean(ExecutorGuardSettings.class)
@Import({
  OperationsConfiguration.Checking.class,
  OperationsConfiguration.Endpoint.class,
  OperationsConfiguration.Refresh.class,
  HealthConfiguration.Boot3.class,
  HealthConfiguration.Boot4.class
})
public final class ExecutorGuardOperationsAutoConfiguration {}
