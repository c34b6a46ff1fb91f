package io.github.executorguard.durable;

import static org.springframework.transaction.TransactionDefinition.ISOLATION_DEFAULT;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_COMMITTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NEVER;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.support.TransactionSynchronizationManager.hasResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isCurrentTransactionReadOnly;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.github.executorguard.internal.boot.startup.StartupException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The application's transactions: the caller's, which a call joins, and each attempt's own. */
final class Transactions {
  private static final Set<Integer> LEAVING =
      Set.of(PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED, PROPAGATION_NEVER);

  private static final TransactionDefinition MANDATORY =
      new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_MANDATORY);

  /** A statement that stores a call. */
  interface Write {
    void on(Connection connection) throws SQLException;
  }

  /** Joins whatever transaction the thread has. */
  final JdbcTemplate jdbc;

  /** Takes a connection that no transaction of the application's has. */
  private final JdbcTemplate apart;

  private final DataSource dataSource;
  private final PlatformTransactionManager manager;
  private final PlatformTransactionManager plainJdbc;
  private final int defaultIsolation;

  Transactions(
      DataSource dataSource,
      JdbcTemplate apart,
      ObjectProvider<PlatformTransactionManager> managers,
      int defaultIsolation) {
    this.dataSource = dataSource;
    this.jdbc = new JdbcTemplate(dataSource);
    this.apart = apart;
    this.defaultIsolation = defaultIsolation;
    this.plainJdbc = new DataSourceTransactionManager(dataSource);
    this.manager = choose(managers);
  }

  private PlatformTransactionManager choose(ObjectProvider<PlatformTransactionManager> managers) {
    List<PlatformTransactionManager> candidates =
        Stream.concat(Stream.ofNullable(managers.getIfUnique()), managers.orderedStream()).toList();
    if (candidates.isEmpty()) {
      return plainJdbc;
    }
    for (PlatformTransactionManager candidate : candidates) {
      TransactionTemplate trial = new TransactionTemplate(candidate);
      trial.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);
      if (Boolean.TRUE.equals(trial.execute(status -> hasResource(dataSource)))) {
        return candidate;
      }
    }
    throw new StartupException(
        "None of the transaction managers shares its transactions with JDBC code on the DataSource that"
            + " stores @Durable calls",
        "@Durable needs a JDBC or JPA transaction manager for the application's DataSource: add one");
  }

  /** The transaction of a method's attempts: as its {@code @Transactional} says, if it has one. */
  TransactionTemplate forAttemptsOf(DurableMethod method) {
    TransactionDefinition declared =
        new AnnotationTransactionAttributeSource(false)
            .getTransactionAttribute(method.method(), method.beanType());
    DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
    if (declared != null) {
      method.require(
          !LEAVING.contains(declared.getPropagationBehavior()) && !declared.isReadOnly(),
          "must commit together with the removal of its stored call, so it cannot be read-only,"
              + " REQUIRES_NEW, NOT_SUPPORTED or NEVER",
          "Give it a plain @Transactional, or none");
      definition = new DefaultTransactionDefinition(declared);
      definition.setPropagationBehavior(PROPAGATION_REQUIRED);
    }
    definition.setName(method.toString());
    return new TransactionTemplate(manager, definition);
  }

  /** Whether a transaction at this level fails if it writes a row that changed since it began. */
  boolean isStrict(int isolation) {
    return (isolation == ISOLATION_DEFAULT ? defaultIsolation : isolation)
        > ISOLATION_READ_COMMITTED;
  }

  /** Writes in the caller's transaction, or commits at once if there is none to join. */
  void write(Write write, Runnable afterCommit) {
    boolean active = isActualTransactionActive();
    boolean synchronizing = isSynchronizationActive();
    // Active without synchronization is a transaction that has ended and is telling its listeners.
    // Bound with neither is a transaction whose manager has synchronization switched off.
    boolean joins = active ? synchronizing : hasResource(dataSource) && !synchronizing;
    if (joins && isCurrentTransactionReadOnly()) {
      throw new IllegalStateException(
          "A @Durable call is a write, and the caller's transaction is read-only.");
    }
    if (joins && active && !isIn(manager) && !isIn(plainJdbc)) {
      throw new IllegalStateException(
          "The caller's transaction is not on the DataSource that stores @Durable calls, so they"
              + " could not commit or roll back together. Make the call outside it.");
    }
    onConnection(
        joins ? jdbc : active ? forListener() : forLoneCall(),
        connection -> {
          write.on(connection);
          if (!joins) {
            commit(connection);
          }
        });
    if (joins && synchronizing) {
      registerSynchronization(new AfterCommit(afterCommit));
    } else {
      afterCommit.run();
    }
  }

  private JdbcTemplate forLoneCall() {
    Connection kept = ViewConnection.find(manager);
    return kept == null ? jdbc : new JdbcTemplate(new SingleConnectionDataSource(kept, true));
  }

  private JdbcTemplate forListener() {
    return canReuseConnection() ? jdbc : apart;
  }

  /**
   * Whether a listener may commit on the thread's connection, which spares it the wait for a
   * second. If another resource is bound, the transaction that has ended may be that resource's,
   * inside one of ours that is still open.
   */
  private boolean canReuseConnection() {
    Stream<Object> ours =
        manager instanceof ResourceTransactionManager owner
            ? Stream.of(dataSource, owner.getResourceFactory())
            : Stream.of(dataSource);
    return !isCurrentTransactionReadOnly()
        && ours.map(TransactionSynchronizationManager::getResource)
                .filter(Objects::nonNull)
                .distinct()
                .count()
            == TransactionSynchronizationManager.getResourceMap().size();
  }

  /** Only a manager can tell its own transaction. Asking to take part in one changes nothing. */
  private static boolean isIn(PlatformTransactionManager owner) {
    try {
      return !owner.getTransaction(MANDATORY).isNewTransaction();
    } catch (IllegalTransactionStateException none) {
      return false;
    }
  }

  private static void onConnection(JdbcTemplate source, Write write) {
    ConnectionCallback<Boolean> callback =
        connection -> {
          write.on(connection);
          return true;
        };
    source.execute(callback);
  }

  private static void commit(Connection connection) throws SQLException {
    if (!connection.getAutoCommit()) {
      connection.commit();
    }
  }

  private final class AfterCommit implements TransactionSynchronization {
    private final Runnable action;
    private boolean inTime;

    AfterCommit(Runnable action) {
      this.action = action;
    }

    @Override
    public void afterCommit() {
      inTime = true;
    }

    @Override
    public void afterCompletion(int status) {
      if (status == STATUS_COMMITTED) {
        // A call from another after-commit callback has missed the commit that it meant to join.
        if (!inTime) {
          onConnection(jdbc, Transactions::commit);
        }
        action.run();
      }
    }
  }
}
