package io.github.executorguard.durable;

import io.github.executorguard.internal.boot.scan.BeanScanner;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** The beans behind {@link Durable}. None touches a database until a durable method is found. */
@Configuration(proxyBeanMethods = false)
@Import(BeanScanner.class)
class DurableConfiguration {
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static DurablePostProcessor executorGuardDurablePostProcessor(
      BeanScanner scanner, Environment environment) {
    return new DurablePostProcessor(
        scanner, environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
  }

  @Bean
  DurablePools executorGuardDurablePools(
      ConfigurableListableBeanFactory beans, ObjectProvider<ExecutorGuardSettings> settings) {
    return new DurablePools(beans, settings::getObject);
  }

  @Bean
  SmartLifecycle executorGuardDurableClaiming(DurablePools pools) {
    return pools.claiming();
  }

  @Bean
  DeadWork executorGuardDeadWork(DurablePools pools) {
    return new DeadWork(pools);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = Requirements.SPRING_JDBC)
  static class Jdbc {
    @Bean
    @Lazy
    @DependsOnDatabaseInitialization
    Database executorGuardDurableDatabase(ListableBeanFactory beans) {
      return Database.find(beans);
    }
  }
}
