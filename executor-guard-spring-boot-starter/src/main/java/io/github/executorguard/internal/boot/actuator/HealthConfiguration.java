package io.github.executorguard.internal.boot.actuator;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.github.executorguard.PoolReport;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/**
 * A health indicator with each pool's diagnosis, in the types of whichever Boot line is present. It
 * is always UP: taking an instance away or restarting it makes overload worse.
 */
@Configuration(proxyBeanMethods = false)
public final class HealthConfiguration {
  private static final String BEAN = "executorGuardHealthIndicator";

  private static Map<String, Diagnosis> diagnoses(PoolGroup group) {
    Map<String, Diagnosis> diagnoses = new TreeMap<>();
    for (GuardedExecutor pool : group.pools()) {
      diagnoses.put(pool.profile().name(), PoolReport.of(pool).diagnosis());
    }
    return diagnoses;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
  @Order(0) // first, for a Boot 3 class path that also has the health module of Boot 4
  static final class Boot3Health {
    @Bean(BEAN)
    @ConditionalOnEnabledHealthIndicator("executorguard")
    @ConditionalOnMissingBean(name = BEAN)
    HealthIndicator indicator(ApplicationContext context) {
      PoolGroup group = PoolGroup.of(context);
      return () -> Health.up().withDetails(diagnoses(group)).build();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  static final class Boot4Health {
    @Bean(BEAN)
    @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator(
        "executorguard")
    @ConditionalOnMissingBean(name = BEAN)
    org.springframework.boot.health.contributor.HealthIndicator indicator(
        ApplicationContext context) {
      PoolGroup group = PoolGroup.of(context);
      return () ->
          org.springframework.boot.health.contributor.Health.up()
              .withDetails(diagnoses(group))
              .build();
    }
  }
}
