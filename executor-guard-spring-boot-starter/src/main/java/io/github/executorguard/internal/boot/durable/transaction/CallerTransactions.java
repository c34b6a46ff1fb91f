package io.github.executorguard.internal.boot.durable.transaction;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_MANDATORY;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getResourceMap;
import static org.springframework.transaction.support.TransactionSynchronizationManager.hasResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isCurrentTransactionReadOnly;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.util.Assert;

/**
 * Stores a call in its caller's transaction, or commits it at once if the caller has none. It never
 * joins or commits a transaction that only encloses the caller's.
 */
public final class CallerTransactions {
  private static final TransactionDefinition MANDATORY =
      new DefaultTransactionDefinition(PROPAGATION_MANDATORY);

  /** A statement that stores a call. */
  public interface Insert {
    void on(Connection connection) throws SQLException;
  }

  public final PlatformTransactionManager manager;
  private final PlatformTransactionManager plainJdbc;
  private final DataSource dataSource;

  /** Uses the thread's connection, if it has one. */
  private final JdbcTemplate bound;

  /** Spring binds connections by data source, so this always takes a new one. */
  private final JdbcTemplate separate;

  /** The manager is the data source's. All the application's are watched for their commits. */
  public CallerTransactions(
      DataSource dataSource,
      PlatformTransactionManager manager,
      List<PlatformTransactionManager> all) {
    this.dataSource = dataSource;
    this.manager = manager;
    this.plainJdbc = new DataSourceTransactionManager(dataSource);
    this.bound = new JdbcTemplate(dataSource);
    this.separate = new JdbcTemplate(new DelegatingDataSource(dataSource));
    TransactionMarker.markTransactionsOf(manager, dataSource, true);
    for (PlatformTransactionManager other : all) {
      if (!other.equals(manager)) {
        TransactionMarker.markTransactionsOf(
            other, dataSource, TransactionManagers.isOn(other, dataSource));
      }
    }
  }

  /** Whether the thread is running the callbacks of a transaction that has ended. */
  public boolean hasEnded() {
    if (!isActualTransactionActive() || !isSynchronizationActive()) {
      return isActualTransactionActive();
    }
    return TransactionMarker.currentHasEnded();
  }

  /** Whether a call would now be stored in the caller's transaction. */
  public boolean canJoin() {
    return isActualTransactionActive()
        && !hasEnded()
        && !isCurrentTransactionReadOnly()
        && isOurs();
  }

  /**
   * Stores a call.
   *
   * @param onCommit runs once the call is committed
   * @param onLoss is told of a failure that comes too late to be thrown
   */
  public void store(Insert insert, Runnable onCommit, Consumer<RuntimeException> onLoss) {
    if (hasEnded()) {
      // Using the ended transaction's connection spares the wait for a second one.
      boolean reuse = noOtherTransactionIsInside() && !isCurrentTransactionReadOnly();
      commit(reuse ? bound : separate, insert);
    } else if (isActualTransactionActive()) {
      join(insert, onLoss).onCommit(onCommit);
      return;
    } else if (hasResource(dataSource) && !isSynchronizationActive()) {
      run(bound, insert); // in a transaction whose manager has synchronization switched off
    } else {
      commit(outsideTransactions(), insert);
    }
    onCommit.run();
  }

  private TransactionMarker join(Insert insert, Consumer<RuntimeException> onLoss) {
    Assert.state(
        !isCurrentTransactionReadOnly(),
        "A @Durable call is a write, and the caller's transaction is read-only.");
    Assert.state(
        isOurs(),
        "The caller's transaction is not on the DataSource that stores @Durable calls, so they"
            + " could not commit or roll back together. Make the call outside it.");
    run(bound, insert);
    TransactionMarker marker = TransactionMarker.current(dataSource);
    return marker != null ? marker : markLate(onLoss);
  }

  /** For a transaction of another manager on the data source, which may have committed already. */
  private TransactionMarker markLate(Consumer<RuntimeException> onLoss) {
    TransactionMarker marker = new TransactionMarker(dataSource);
    marker.onCommit(() -> {
      try {
        if (!marker.hasCommitted()) {
          // After a failed statement, PostgreSQL would turn the commit into a silent rollback.
          bound.execute("select 1");
          commit(bound, connection -> {});
        }
      } catch (RuntimeException e) {
        onLoss.accept(e);
      }
    });
    registerSynchronization(marker);
    return marker;
  }

  /** Whether the innermost transaction is on the data source. */
  private boolean isOurs() {
    return TransactionMarker.current(dataSource) != null
        || (noOtherTransactionIsInside() && (isIn(manager) || isIn(plainJdbc)));
  }

  /** Another transaction shows by having suspended ours, or may be that of a bound resource. */
  private boolean noOtherTransactionIsInside() {
    Object factory =
        manager instanceof ResourceTransactionManager owner
            ? owner.getResourceFactory()
            : dataSource;
    return !TransactionMarker.isSuspended(dataSource)
        && getResourceMap().values().stream()
            .allMatch(
                held -> held.equals(getResource(dataSource)) || held.equals(getResource(factory)));
  }

  /** Only a manager can tell its own transaction. Asking to take part in one changes nothing. */
  private static boolean isIn(PlatformTransactionManager owner) {
    try {
      return !owner.getTransaction(MANDATORY).isNewTransaction();
    } catch (IllegalTransactionStateException none) {
      return false;
    }
  }

  /** Uses a connection that the thread holds already, if no uncommitted work can be on it. */
  private JdbcTemplate outsideTransactions() {
    Connection kept = HibernateSessions.openInViewConnection(manager);
    if (kept != null) {
      return new JdbcTemplate(new SingleConnectionDataSource(kept, true));
    }
    ConnectionCallback<Boolean> autoCommit = Connection::getAutoCommit;
    return hasResource(dataSource) && Boolean.TRUE.equals(bound.execute(autoCommit))
        ? bound
        : separate;
  }

  private static void commit(JdbcTemplate source, Insert insert) {
    run(
        source,
        connection -> {
          insert.on(connection);
          if (!connection.getAutoCommit()) {
            connection.commit();
          }
        });
  }

  private static void run(JdbcTemplate source, Insert insert) {
    ConnectionCallback<Boolean> callback =
        connection -> {
          insert.on(connection);
          return true;
        };
    source.execute(callback);
  }
}
