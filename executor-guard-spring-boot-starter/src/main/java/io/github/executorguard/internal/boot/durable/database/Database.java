package io.github.executorguard.internal.boot.durable.database;

import static java.util.Objects.requireNonNull;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_DEFAULT;

import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.startup.StartupException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

/** The application's database, checked to be one that can keep durable work. */
public final class Database {
  private record Facts(Dialect dialect, String url, int isolation) {}

  private static final Log LOG = LogFactory.getLog(Durable.class);

  /** For statements on a few rows. Well inside the default heartbeat. */
  private static final int BRIEF_SECONDS = 5;

  /** For statements that read a whole table. */
  private static final int PATIENT_SECONDS = 60;

  /** Instances that start together can fail each other's DDL. */
  private static final int DDL_TRIES = 3;

  public final DataSource dataSource;
  public final Dialect dialect;
  public final ConnectionBudget budget;
  final DataSource briefDataSource;

  private final DataSource patientDataSource;
  private final int defaultIsolation;
  private final boolean embedded;

  /** InnoDB's REPEATABLE READ lets a transaction write a row that has changed since it began. */
  private final boolean writesLatestVersion;

  public Database(ListableBeanFactory beans) {
    dataSource = findDataSource(beans);
    Facts facts = readFacts(dataSource);
    dialect = facts.dialect();
    defaultIsolation = facts.isolation();
    briefDataSource = new LibraryDataSource(dataSource, dialect, defaultIsolation, BRIEF_SECONDS);
    patientDataSource =
        new LibraryDataSource(dataSource, dialect, defaultIsolation, PATIENT_SECONDS);
    budget = ConnectionBudget.of(dataSource, beans);
    embedded = dialect == Dialect.H2 && !facts.url().matches("(?i)jdbc:h2:(tcp|ssl):.*");
    String snapshots =
        "show variables where variable_name = 'innodb_snapshot_isolation' and value = 'ON'";
    writesLatestVersion =
        dialect.isInnoDb() && briefly(jdbc -> jdbc.queryForList(snapshots).isEmpty());
    if (dialect == Dialect.H2) {
      prepareH2(facts.url());
    } else if (dialect.isInnoDb()) {
      checkMySqlConnection(facts.url());
    }
  }

  private static DataSource findDataSource(ListableBeanFactory beans) {
    DataSource found = beans.getBeanProvider(DataSource.class).getIfUnique();
    if (found == null) {
      throw new StartupException(
          "@Durable needs one DataSource bean, or one that is @Primary among several",
          "Set spring.datasource.url, or mark one DataSource as @Primary");
    }
    // As transaction managers do: a transaction's connection is bound to the proxy's target.
    return found instanceof TransactionAwareDataSourceProxy proxy
        ? requireNonNull(proxy.getTargetDataSource())
        : found;
  }

  private static Facts readFacts(DataSource dataSource) {
    try (Connection connection = dataSource.getConnection()) {
      DatabaseMetaData database = connection.getMetaData();
      return new Facts(
          Dialect.of(database), database.getURL(), connection.getTransactionIsolation());
    } catch (SQLException e) {
      throw new StartupException("@Durable cannot reach the database", "Check spring.datasource")
          .causedBy(e);
    }
  }

  private void prepareH2(String url) {
    if (url.matches("(?i)jdbc:h2:(.*/)?mem:.*")) {
      LOG.warn(
          "@Durable calls are stored in an in-memory database, and are lost with it. Set"
              + " spring.datasource.url to one that lasts.");
      return;
    }
    // By default H2 acknowledges a commit up to half a second before it writes it to its file.
    String delays =
        "select setting_value from information_schema.settings"
            + " where setting_name = 'WRITE_DELAY' and setting_value <> '0'";
    establish(
        () -> briefly(jdbc -> jdbc.queryForList(delays).isEmpty()),
        "set write_delay 0",
        "Set H2's WRITE_DELAY to 0, so that a crash of the process loses no commit.",
        new StartupException(
            "H2 would lose the last commits in a crash", "Run SET WRITE_DELAY 0 as its admin"));
    LOG.warn(
        "@Durable calls are stored in H2, which does not always recover from a kill amid"
            + " concurrent writes. Use PostgreSQL, MySQL or MariaDB in production.");
  }

  private void checkMySqlConnection(String url) {
    String charset =
        briefly(jdbc ->
            jdbc.queryForList("select @@character_set_connection", String.class).getFirst());
    if (!charset.equals("utf8mb4")) {
      throw new StartupException(
          "Connections in %s would change the text of @Durable calls".formatted(charset),
          "Connect in utf8mb4: remove characterEncoding from the JDBC URL");
    }
    if (url.contains("useBulkStmts=true")) {
      throw new StartupException(
          "With useBulkStmts, the driver does not tell db-scheduler which rows it has claimed",
          "Remove it from the JDBC URL. useBulkStmtsForInserts is safe");
    }
  }

  /** Runs a statement unless its effect is there already, and throws if it stays missing. */
  void establish(BooleanSupplier isDone, String statement, String done, StartupException refusal) {
    DataAccessException failure = null;
    for (int tries = 0; !isDone.getAsBoolean(); tries++) {
      if (tries == DDL_TRIES) {
        throw refusal.causedBy(failure);
      }
      try {
        patiently(jdbc -> {
          jdbc.execute(statement);
          return true;
        });
        LOG.info(done);
      } catch (DataAccessException e) {
        failure = e;
      }
    }
  }

  /** Whether a transaction at this level cannot remove a row that has had a heartbeat meanwhile. */
  public boolean conflictsWithHeartbeats(int isolation) {
    return (isolation == ISOLATION_DEFAULT ? defaultIsolation : isolation)
        > (writesLatestVersion
            ? Connection.TRANSACTION_REPEATABLE_READ
            : Connection.TRANSACTION_READ_COMMITTED);
  }

  public boolean isEmbedded() {
    return embedded;
  }

  /** Runs statements on a few rows, in a transaction of their own. */
  <T> T briefly(Function<JdbcTemplate, T> statements) {
    return inTransaction(briefDataSource, statements);
  }

  /** Runs statements that may read a whole table, in a transaction of their own. */
  <T> T patiently(Function<JdbcTemplate, T> statements) {
    return inTransaction(patientDataSource, statements);
  }

  private static <T> T inTransaction(DataSource source, Function<JdbcTemplate, T> statements) {
    DataSourceTransactionManager manager = new DataSourceTransactionManager(source);
    manager.setTransactionSynchronization(DataSourceTransactionManager.SYNCHRONIZATION_NEVER);
    return requireNonNull(
        new TransactionTemplate(manager).execute(s -> statements.apply(new JdbcTemplate(source))));
  }
}
