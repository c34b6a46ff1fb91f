package io.github.executorguard.internal.boot.durable.transaction;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NEVER;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.github.executorguard.internal.boot.durable.database.Database;
import io.github.executorguard.internal.boot.durable.declaration.DurableMethod;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/**
 * Runs a method and removes its row, in one transaction. It returns only if that has committed.
 *
 * <p>The row is removed last, so that it is not locked while the method runs and another instance
 * can take it from one that has frozen. Where a heartbeat in between would fail the transaction,
 * the row is removed first, and its lock stands in for the heartbeats.
 */
public final class AttemptTransaction {
  private static final String LEFT_OPEN = "The method began a transaction and did not end it.";

  private static final String NOT_FLUSHED =
      "The method changed JPA entities outside a JPA transaction, so they would not be written."
          + " Name the JPA transaction manager in a @Transactional on the method.";

  private final TransactionTemplate template;
  private final Database database;
  private final JdbcTemplate jdbc;
  private final boolean enclosesMethod;
  private final boolean removesFirst;

  public AttemptTransaction(
      DurableMethod method,
      Database database,
      PlatformTransactionManager usual,
      ConfigurableBeanFactory beans) {
    TransactionDefinition declared =
        Objects.requireNonNullElse(
            new AnnotationTransactionAttributeSource(false)
                .getTransactionAttribute(method.method(), method.beanType()),
            TransactionDefinition.withDefaults());
    int propagation = declared.getPropagationBehavior();
    enclosesMethod = propagation != PROPAGATION_NOT_SUPPORTED;
    method.require(
        !enclosesMethod
            || (propagation != PROPAGATION_REQUIRES_NEW
                && propagation != PROPAGATION_NEVER
                && !declared.isReadOnly()),
        "must commit together with the removal of its stored call, so it cannot be read-only,"
            + " REQUIRES_NEW or NEVER",
        "Give it a plain @Transactional or none, or NOT_SUPPORTED to run without a transaction");
    PlatformTransactionManager manager =
        Objects.requireNonNullElse(namedManager(declared, database, beans), usual);
    template =
        enclosesMethod
            ? new TransactionTemplate(manager, declared)
            : new TransactionTemplate(manager);
    template.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);
    template.setName(method.toString());
    this.database = database;
    this.jdbc = new JdbcTemplate(database.dataSource);
    int isolation = template.getIsolationLevel();
    removesFirst = enclosesMethod && database.conflictsWithHeartbeats(isolation);
  }

  /**
   * The manager that the method's annotation names, if it is on the same data source. Inside
   * another manager's transaction it would fail to begin, or commit the method's work without the
   * removal.
   */
  private static @Nullable PlatformTransactionManager namedManager(
      TransactionDefinition declared, Database database, ConfigurableBeanFactory beans) {
    String name =
        declared instanceof TransactionAttribute attribute ? attribute.getQualifier() : null;
    if (name == null || name.isEmpty()) {
      return null;
    }
    String qualifier = Objects.requireNonNull(beans.resolveEmbeddedValue(name));
    return BeanFactoryAnnotationUtils.qualifiedBeanOfType(
                    beans, TransactionManager.class, qualifier)
                instanceof PlatformTransactionManager named
            && TransactionManagers.isOn(named, database.dataSource)
        ? named
        : null;
  }

  /** Whether an attempt holds a connection for as long as its method runs. */
  public boolean holdsConnection() {
    return enclosesMethod;
  }

  /** Whether an attempt keeps its row locked for as long as its method runs. */
  public boolean locksRow() {
    return removesFirst;
  }

  public void run(Runnable method, Runnable removeRow) {
    if (enclosesMethod) {
      template.executeWithoutResult(status -> runInTransaction(method, removeRow));
    } else {
      method.run();
      Assert.state(!isActualTransactionActive(), LEFT_OPEN);
      template.executeWithoutResult(status -> removeRow.run());
    }
  }

  private void runInTransaction(Runnable method, Runnable removeRow) {
    // Has a lazy data source fetch its connection now, while a failure still costs no attempt.
    ConnectionCallback<DatabaseMetaData> connect = Connection::getMetaData;
    jdbc.execute(connect);
    boolean innoDb = database.dialect.isInnoDb();
    if (innoDb) {
      jdbc.execute("savepoint durable_attempt");
    }
    if (removesFirst) {
      removeRow.run();
    }
    Object connection = getResource(database.dataSource);
    method.run();
    Assert.state(Objects.equals(connection, getResource(database.dataSource)), LEFT_OPEN);
    Assert.state(!HibernateSessions.wouldLoseChanges(), NOT_FLUSHED);
    // A method, or its callback, may have caught an error that undid the transaction: any error
    // on PostgreSQL, a deadlock on InnoDB. The commit would not say so, but these statements do.
    Runnable lastStatements =
        () -> {
          if (innoDb) {
            jdbc.execute("release savepoint durable_attempt");
          }
          if (removesFirst) {
            jdbc.execute("select 1");
          } else {
            removeRow.run();
          }
        };
    if (!isSynchronizationActive()) {
      lastStatements.run();
      return;
    }
    registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            lastStatements.run();
          }
        });
  }
}
