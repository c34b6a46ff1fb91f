package io.github.executorguard.internal.boot.durable.wiring;

import io.github.executorguard.internal.boot.durable.database.Database;
import io.github.executorguard.internal.boot.durable.transaction.CallerTransactions;
import io.github.executorguard.internal.boot.durable.transaction.TransactionManagers;
import io.github.executorguard.internal.boot.scan.BeanScanner;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.transaction.PlatformTransactionManager;

/** The beans behind {@link Durable}. None touches a database until a durable method is found. */
@Configuration(proxyBeanMethods = false)
@Import(BeanScanner.class)
public final class DurableConfiguration {
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static DurablePostProcessor executorGuardDurablePostProcessor(
      BeanScanner scanner, Environment environment) {
    return new DurablePostProcessor(
        scanner, environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
  }

  @Bean
  DurablePools executorGuardDurablePools(ConfigurableListableBeanFactory beans) {
    return new DurablePools(beans);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = Requirements.SPRING_JDBC)
  static class Jdbc {
    @Bean
    DurableLifecycle executorGuardDurableLifecycle(
        DurablePools pools, ConfigurableApplicationContext context) {
      return new DurableLifecycle(pools, context);
    }

    @Bean
    @Lazy
    @DependsOnDatabaseInitialization
    Database executorGuardDurableDatabase(ListableBeanFactory beans) {
      return new Database(beans);
    }

    @Bean
    @Lazy
    CallerTransactions executorGuardDurableTransactions(
        Database database, ListableBeanFactory beans) {
      return new CallerTransactions(
          database.dataSource,
          TransactionManagers.find(beans, database.dataSource),
          beans.getBeanProvider(PlatformTransactionManager.class).stream().toList());
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static DurableListenerFactory executorGuardDurableListenerFactory(
        ObjectProvider<CallerTransactions> transactions) {
      return new DurableListenerFactory(transactions);
    }
  }
}
