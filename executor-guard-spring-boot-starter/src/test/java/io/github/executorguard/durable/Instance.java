package io.github.executorguard.durable;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionTemplate;

/** One application, with a connection pool of its own and a pool named {@code billing}. */
final class Instance implements AutoCloseable {
  @EnableTransactionManagement(proxyTargetClass = true)
  static class Transactional {}

  final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
  final HikariDataSource connections = new HikariDataSource();
  final MeterRegistry meters = new SimpleMeterRegistry();
  final DataSource dataSource;
  final TransactionTemplate transaction;

  private volatile Predicate<String> cutOff = thread -> false;

  Instance(String url, String... settings) {
    connections.setJdbcUrl(url);
    connections.setMaximumPoolSize(10);
    connections.setMinimumIdle(1);
    dataSource =
        new DelegatingDataSource(connections) {
          @Override
          public Connection getConnection() throws SQLException {
            if (cutOff.test(Thread.currentThread().getName())) {
              throw new SQLException("The database is out of reach", "08001");
            }
            return super.getConnection();
          }
        };
    DataSourceTransactionManager manager = new DataSourceTransactionManager(dataSource);
    transaction = new TransactionTemplate(manager);
    TestPropertyValues.of(
            Stream.concat(
                    Stream.of(
                        "pools.billing.core-size=2",
                        "durable.initialize-schema=always",
                        "durable.poll-interval=20ms",
                        "durable.retry-delay=1ms"),
                    Stream.of(settings))
                .map(setting -> "executor-guard." + setting))
        .applyTo(context);
    context.registerBean("dataSource", DataSource.class, () -> dataSource);
    context.registerBean("transactionManager", PlatformTransactionManager.class, () -> manager);
    context.registerBean(MeterRegistry.class, () -> meters);
    context.registerBean(JdbcTemplate.class, () -> new JdbcTemplate(dataSource));
  }

  Instance with(Consumer<Instance> change) {
    change.accept(this);
    return this;
  }

  Instance start(Class<?>... beans) {
    context.setBeanNameGenerator(FullyQualifiedAnnotationBeanNameGenerator.INSTANCE);
    context.register(Transactional.class);
    Stream.of(beans).forEach(context::register);
    context.register(ExecutorGuardAutoConfiguration.class, DurableAutoConfiguration.class);
    context.refresh();
    return this;
  }

  /** Refuses new connections to the threads whose names match. */
  void cutOff(Predicate<String> threads) {
    cutOff = threads;
  }

  void reconnect() {
    cutOff(thread -> false);
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  Billing billing() {
    return bean(Billing.class);
  }

  DeadWork dead() {
    return bean(DeadWork.class);
  }

  GuardedExecutor pool() {
    return context.getBean("billing", GuardedExecutor.class);
  }

  double meter(String name) {
    return meters
        .get("executor.guard.durable." + name)
        .tag("name", "billing")
        .meter()
        .measure()
        .iterator()
        .next()
        .getValue();
  }

  /** Stores one charge for each account, all in one transaction. */
  void chargeTogether(String... accounts) {
    transaction.executeWithoutResult(status -> Stream.of(accounts).forEach(billing()::charge));
  }

  @Override
  public void close() {
    reconnect();
    context.close();
    connections.close();
  }
}
