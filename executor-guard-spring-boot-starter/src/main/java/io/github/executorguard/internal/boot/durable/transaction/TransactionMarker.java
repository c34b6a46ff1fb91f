package io.github.executorguard.internal.boot.durable.transaction;

import static org.springframework.transaction.support.TransactionSynchronizationManager.getSynchronizations;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * Marks a transaction on the data source that stores calls, and notes when it has committed. Spring
 * shows only the innermost transaction's synchronizations, so a thread that sees a marker is in
 * that transaction and in no other. Spring itself reports a transaction as active until its
 * after-commit callbacks have run.
 */
final class TransactionMarker implements TransactionSynchronization, PriorityOrdered {
  private final Set<Runnable> commitActions = new LinkedHashSet<>();
  private final DataSource dataSource;
  private boolean committed;

  TransactionMarker(DataSource dataSource) {
    this.dataSource = dataSource;
  }

  /** Has the manager mark each transaction that it begins. */
  static void markTransactionsOf(PlatformTransactionManager manager, DataSource dataSource) {
    Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(manager), manager);
    if (target instanceof ConfigurableTransactionManager configurable) {
      // A copy, since another thread may be reading the list.
      List<TransactionExecutionListener> listeners =
          new ArrayList<>(configurable.getTransactionExecutionListeners());
      listeners.add(
          new TransactionExecutionListener() {
            @Override
            public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
              if (failure == null && transaction.isNewTransaction() && isSynchronizationActive()) {
                registerSynchronization(new TransactionMarker(dataSource));
              }
            }
          });
      configurable.setTransactionExecutionListeners(listeners);
    }
  }

  static @Nullable TransactionMarker current(DataSource dataSource) {
    for (TransactionSynchronization synchronization : getSynchronizations()) {
      if (synchronization instanceof TransactionMarker marker
          && marker.dataSource.equals(dataSource)) {
        return marker;
      }
    }
    return null;
  }

  boolean hasCommitted() {
    return committed;
  }

  void onCommit(Runnable action) {
    commitActions.add(action);
  }

  /** First, so that it knows of the commit before any callback of the application's does. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void afterCommit() {
    committed = true;
  }

  @Override
  public void afterCompletion(int status) {
    if (status == STATUS_COMMITTED) {
      commitActions.forEach(Runnable::run);
    }
  }
}
