package io.github.executorguard.durable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.boot.startup.StartupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** The application's database, checked to be one that can keep durable work. */
final class Database {
  enum Product {
    H2,
    POSTGRESQL
  }

  private record Facts(String product, String url, int isolation) {}

  private static final Log LOG = LogFactory.getLog(Durable.class);
  private static final int STATEMENT_SECONDS = 5;
  private static final int DDL_TRIES = 3;

  final DataSource dataSource;
  final Transactions transactions;
  final ConnectionBudget budget;
  final Product product;

  /** For the library's own statements, which no transaction of the application's may enclose. */
  final JdbcTemplate jdbc;

  final TransactionTemplate ownTransaction;

  private final boolean embedded;

  private Database(DataSource dataSource, ListableBeanFactory beans) {
    this.dataSource = dataSource;
    // Spring binds connections by DataSource, so a second identity keeps ours apart.
    DataSource own = new DelegatingDataSource(dataSource);
    jdbc = new JdbcTemplate(own);
    DataSourceTransactionManager manager = new DataSourceTransactionManager(own);
    manager.setTransactionSynchronization(DataSourceTransactionManager.SYNCHRONIZATION_NEVER);
    ownTransaction = new TransactionTemplate(manager);

    Facts facts = requireNonNull(ownTransaction.execute(status -> readFacts()));
    product =
        switch (facts.product()) {
          case "H2" -> Product.H2;
          case "PostgreSQL" -> Product.POSTGRESQL;
          default ->
              throw new StartupException(
                  "@Durable works on PostgreSQL and H2, not on " + facts.product(),
                  "Make a PostgreSQL DataSource the primary one");
        };
    embedded = product == Product.H2 && !facts.url().matches("(?i)jdbc:h2:(tcp|ssl):.*");
    transactions =
        new Transactions(
            dataSource,
            jdbc,
            beans.getBeanProvider(PlatformTransactionManager.class),
            facts.isolation());
    budget = ConnectionBudget.of(dataSource, beans);
    if (facts.url().matches("(?i)jdbc:h2:(.*/)?mem:.*")) {
      LOG.warn(
          "@Durable calls are stored in an in-memory database, and are lost with it. Set"
              + " spring.datasource.url to one that lasts.");
    } else if (product == Product.H2) {
      switchOffWriteDelay();
      LOG.warn(
          "@Durable calls are stored in H2, which does not always recover from a kill amid"
              + " concurrent writes. Use PostgreSQL in production.");
    }
  }

  static Database find(ListableBeanFactory beans) {
    DataSource found = beans.getBeanProvider(DataSource.class).getIfUnique();
    if (found == null) {
      throw new StartupException(
          "@Durable needs one DataSource bean, or one that is @Primary among several",
          "Set spring.datasource.url, or mark one DataSource as @Primary");
    }
    // As transaction managers do: a transaction's connection is bound to the proxy's target.
    return new Database(
        found instanceof TransactionAwareDataSourceProxy proxy
            ? requireNonNull(proxy.getTargetDataSource())
            : found,
        beans);
  }

  private Facts readFacts() {
    ConnectionCallback<Facts> read =
        (Connection c) ->
            new Facts(
                c.getMetaData().getDatabaseProductName(),
                c.getMetaData().getURL(),
                c.getTransactionIsolation());
    return requireNonNull(jdbc.execute(read));
  }

  /** By default H2 acknowledges a commit up to half a second before it writes it to its file. */
  private void switchOffWriteDelay() {
    String delays =
        "select count(*) from information_schema.settings"
            + " where setting_name = 'WRITE_DELAY' and setting_value <> '0'";
    BooleanSupplier isOff = () -> requireNonNull(jdbc.queryForObject(delays, Integer.class)) == 0;
    establish(
        isOff,
        "set write_delay 0",
        "Set H2's WRITE_DELAY to 0, so that a crash of the process loses no commit.",
        "H2 would lose the last commits in a crash",
        "Run SET WRITE_DELAY 0 as its admin");
  }

  /** Tries more than once, since instances that start together can fail each other's DDL. */
  private void establish(
      BooleanSupplier isDone, String statement, String done, String problem, String fix) {
    DataAccessException failure = null;
    for (int tries = 0; !isDone.getAsBoolean(); tries++) {
      if (tries == DDL_TRIES) {
        throw new StartupException(problem, fix).causedBy(failure);
      }
      try {
        ownTransaction.executeWithoutResult(status -> jdbc.execute(statement));
        LOG.info(done);
      } catch (DataAccessException e) {
        failure = e;
      }
    }
  }

  /** Runs statements of ours in a transaction that no locked row can hold up for long. */
  TransactionTemplate briefTransaction() {
    TransactionTemplate brief =
        new TransactionTemplate(requireNonNull(ownTransaction.getTransactionManager()));
    brief.setTimeout(STATEMENT_SECONDS);
    if (transactions.isStrict(TransactionDefinition.ISOLATION_DEFAULT)) {
      brief.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
    }
    return brief;
  }

  boolean isEmbedded() {
    return embedded;
  }

  /** Makes sure that a table is there with the right columns, creating it if that is allowed. */
  void requireTable(String table, boolean mayCreate) {
    String missing = "Table %s is missing, or lacks the columns of durable work".formatted(table);
    String fix = "Create it from classpath:" + template().getPath();
    if (mayCreate) {
      establish(() -> isUsable(table), schema(table), "Created table " + table + ".", missing, fix);
    } else if (!isUsable(table)) {
      throw new StartupException(
          missing, fix + ", or set executor-guard.durable.initialize-schema to always");
    }
  }

  private boolean isUsable(String table) {
    try {
      ownTransaction.executeWithoutResult(
          status -> jdbc.execute("select " + WorkTable.COLUMNS + " from " + table + " where 1=0"));
      return true;
    } catch (BadSqlGrammarException e) {
      return false;
    }
  }

  private ClassPathResource template() {
    return new ClassPathResource(
        "schema-" + product.name().toLowerCase(Locale.ROOT) + ".sql", Database.class);
  }

  private String schema(String table) {
    try {
      return template().getContentAsString(UTF_8).replace("${table}", table);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
