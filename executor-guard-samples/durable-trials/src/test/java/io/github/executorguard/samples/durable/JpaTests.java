package io.github.executorguard.samples.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.durable.CurrentAttempt;
import io.github.executorguard.durable.DeadWork;
import io.github.executorguard.durable.Durable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.Synchronization;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Durable work under a JPA transaction manager, on Boot 4 and Jackson 3 alone. */
class JpaTests {
  @Entity(name = "invoice")
  static class Invoice {
    @Id @GeneratedValue UUID id;
    String account;
  }

  static class Invoices {
    @PersistenceContext EntityManager entities;

    @Durable(value = "invoicing", name = "invoice")
    public void invoice(String account) {
      Invoice invoice = new Invoice();
      invoice.account = account;
      entities.persist(invoice);
      if (CurrentAttempt.number() == 1) {
        // Too long for its column, which shows only in the flush at commit: after the row's
        // removal.
        invoice.account = "x".repeat(1000);
      }
    }
  }

  @Import(Invoices.class)
  static class Application {
    @Bean
    LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
      LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
      factory.setDataSource(dataSource);
      factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
      factory.setManagedTypes(PersistenceManagedTypes.of(Invoice.class.getName()));
      factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", "create-drop"));
      return factory;
    }

    @Bean
    JpaTransactionManager transactionManager(EntityManagerFactory factory) {
      return new JpaTransactionManager(factory);
    }
  }

  @Import(Application.class)
  static class NoAutoCommit {
    @Bean
    static BeanPostProcessor switchAutoCommitOff() {
      return new BeanPostProcessor() {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
          if (bean instanceof HikariDataSource connections) {
            connections.setAutoCommit(false);
          }
          return bean;
        }
      };
    }
  }

  static class NamedManagers {
    @PersistenceContext EntityManager entities;
    @Autowired JdbcTemplate jdbc;

    @Durable(value = "invoicing", name = "by-jpa")
    @Transactional("transactionManager")
    public void byJpa(String account) {
      Invoice invoice = new Invoice();
      invoice.account = account;
      entities.persist(invoice);
    }

    @Durable(value = "invoicing", name = "by-default", maxAttempts = "1")
    public void byDefault(boolean writes) {
      entities.createQuery("select count(*) from invoice", Long.class).getSingleResult();
      if (writes) {
        entities.persist(new Invoice());
      }
    }

    @Durable(value = "invoicing", name = "by-jdbc")
    @Transactional("jdbcManager")
    public void byJdbc(String account) {
      jdbc.update(
          "update invoice set account = concat(account, '+') where account like ?", account + "%");
      if (CurrentAttempt.number() == 1) {
        TransactionSynchronizationManager.registerSynchronization(
            new TransactionSynchronization() {
              @Override
              public void afterCommit() {
                throw new IllegalStateException("The work has committed, and must not repeat.");
              }
            });
      }
    }
  }

  @Import({Application.class, NamedManagers.class})
  static class JpaFirst {
    @Bean
    @Fallback
    JdbcTransactionManager jdbcManager(DataSource dataSource) {
      return new JdbcTransactionManager(dataSource);
    }
  }

  @Import({Application.class, NamedManagers.class})
  static class JdbcFirst {
    @Bean
    @Primary
    JdbcTransactionManager jdbcManager(DataSource dataSource) {
      return new JdbcTransactionManager(dataSource);
    }
  }

  private static ConfigurableApplicationContext start(Path folder) {
    return start(folder, Application.class);
  }

  private static ConfigurableApplicationContext start(Path folder, Class<?> application) {
    String url =
        Objects.requireNonNullElse(
            System.getenv("DURABLE_TEST_URL"), "jdbc:h2:file:" + folder.resolve("db"));
    return Applications.start(
        application,
        url,
        3,
        "pools.invoicing.core-size=2",
        "durable.poll-interval=20ms",
        "durable.retry-delay=1ms");
  }

  private static void assertInvoiced(JdbcTemplate jdbc, String... accounts) {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> jdbc.queryForList("select 1 from durable_invoicing").isEmpty());
    assertThat(jdbc.queryForList("select account from invoice", String.class))
        .containsExactlyInAnyOrder(accounts);
  }

  @Test
  @SuppressWarnings("try") // two of the three connections are only held
  void underOpenInViewACallNeedsNoSecondConnectionAndFlushesNothing(@TempDir Path folder)
      throws SQLException {
    try (ConfigurableApplicationContext context = start(folder)) {
      EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
      DataSource dataSource = context.getBean(DataSource.class);

      try (EntityManager view = factory.createEntityManager();
          Connection second = dataSource.getConnection();
          Connection third = dataSource.getConnection()) {
        TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(view));
        view.createQuery("select count(*) from invoice", Long.class).getSingleResult();
        view.persist(new Invoice());

        context.getBean(Invoices.class).invoice("viewed");
      } finally {
        TransactionSynchronizationManager.unbindResourceIfPossible(factory);
      }

      assertInvoiced(context.getBean(JdbcTemplate.class), "viewed");
    }
  }

  /** Hibernate runs these, and its post-commit listeners, before Spring knows of the commit. */
  private static void afterHibernatesCompletion(EntityManagerFactory factory, Runnable callback) {
    EntityManagerFactoryUtils.getTransactionalEntityManager(factory)
        .unwrap(Session.class)
        .getTransaction()
        .registerSynchronization(
            new Synchronization() {
              @Override
              public void beforeCompletion() {}

              @Override
              public void afterCompletion(int status) {
                callback.run();
              }
            });
  }

  @Test
  void aCallFromHibernatesOwnCallbacksIsCommitted(@TempDir Path folder) {
    try (ConfigurableApplicationContext context = start(folder, NoAutoCommit.class)) {
      Invoices invoices = context.getBean(Invoices.class);
      EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
      TransactionTemplate transaction = context.getBean(TransactionTemplate.class);

      transaction.executeWithoutResult(
          status -> afterHibernatesCompletion(factory, () -> invoices.invoice("after commit")));
      transaction.executeWithoutResult(status -> {
        invoices.invoice("rolled back");
        afterHibernatesCompletion(factory, () -> invoices.invoice("after rollback"));
        status.setRollbackOnly();
      });

      assertInvoiced(context.getBean(JdbcTemplate.class), "after commit", "after rollback");
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {JpaFirst.class, JdbcFirst.class})
  void anAttemptUsesTheManagerThatItsMethodNames(Class<?> application, @TempDir Path folder) {
    try (ConfigurableApplicationContext context = start(folder, application)) {
      JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);

      context.getBean(NamedManagers.class).byJpa("ada");
      assertInvoiced(jdbc, "ada");
      context.getBean(NamedManagers.class).byJdbc("ada");
      assertInvoiced(jdbc, "ada+");
    }
  }

  @Test
  void entitiesThatAJdbcManagerWouldNotWriteFailTheAttempt(@TempDir Path folder) {
    try (ConfigurableApplicationContext context = start(folder, JdbcFirst.class)) {
      DeadWork dead = context.getBean(DeadWork.class);

      context.getBean(NamedManagers.class).byDefault(false);
      context.getBean(NamedManagers.class).byDefault(true);

      await().atMost(Duration.ofMinutes(1)).until(() -> dead.count("invoicing") > 0);
      DeadWork.Item item = dead.list("invoicing", 1).get(0);
      assertThat(item.error()).contains("Name the JPA transaction manager");
      dead.discard("invoicing", item.id());
      assertInvoiced(context.getBean(JdbcTemplate.class));
    }
  }

  @Test
  void callsAndAttemptsShareJpasTransactions(@TempDir Path folder) {
    try (ConfigurableApplicationContext context = start(folder)) {
      Invoices invoices = context.getBean(Invoices.class);
      TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
      JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);

      invoices.invoice("alone");
      transaction.executeWithoutResult(status -> {
        invoices.invoice("rolled back");
        status.setRollbackOnly();
      });
      transaction.executeWithoutResult(status -> {
        invoices.invoice("committed");
        TransactionSynchronizationManager.registerSynchronization(
            new TransactionSynchronization() {
              @Override
              public void afterCommit() {
                invoices.invoice("after commit");
              }

              @Override
              public void afterCompletion(int outcome) {
                invoices.invoice("after completion");
              }
            });
      });

      assertInvoiced(jdbc, "alone", "committed", "after commit", "after completion");
    }
  }
}
