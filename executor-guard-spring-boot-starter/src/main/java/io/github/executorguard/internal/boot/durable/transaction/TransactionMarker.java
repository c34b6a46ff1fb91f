package io.github.executorguard.internal.boot.durable.transaction;

import static org.springframework.transaction.support.TransactionSynchronizationManager.getResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getSynchronizations;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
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
 * Marks a transaction, and notes when it has ended and when another is running inside it. Spring
 * shows only the innermost transaction's synchronizations, so a thread that sees a marker is in
 * that transaction and in no other. Spring itself reports a transaction as active until its
 * after-commit callbacks have run.
 */
final class TransactionMarker implements TransactionSynchronization, PriorityOrdered {
  /** The connection holders of suspended transactions. Weak, since one may never be resumed. */
  private static final Set<Object> SUSPENDED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final Set<Runnable> commitActions = new LinkedHashSet<>();
  private final DataSource dataSource;
  private final boolean onDataSource;
  private final BooleanSupplier resourceHasEnded;
  private @Nullable Object suspendedHolder;
  private boolean committed;

  /** For a transaction that is known to be on the data source that stores calls. */
  TransactionMarker(DataSource dataSource) {
    this(dataSource, true, () -> false);
  }

  private TransactionMarker(
      DataSource dataSource, boolean onDataSource, BooleanSupplier resourceHasEnded) {
    this.dataSource = dataSource;
    this.onDataSource = onDataSource;
    this.resourceHasEnded = resourceHasEnded;
  }

  /**
   * Has the manager mark each transaction that it begins.
   *
   * @param onDataSource whether its transactions are known to be on the data source
   */
  static void markTransactionsOf(
      PlatformTransactionManager manager, DataSource dataSource, boolean onDataSource) {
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
                registerSynchronization(
                    new TransactionMarker(dataSource, onDataSource, JpaTransactions.endOf(target)));
              }
            }
          });
      configurable.setTransactionExecutionListeners(listeners);
    }
  }

  /** Returns null unless the innermost transaction is marked as being on the data source. */
  static @Nullable TransactionMarker current(DataSource dataSource) {
    for (TransactionSynchronization synchronization : getSynchronizations()) {
      if (synchronization instanceof TransactionMarker marker
          && marker.onDataSource
          && marker.dataSource.equals(dataSource)) {
        return marker;
      }
    }
    return null;
  }

  /** Whether the innermost transaction, on whatever resource, is known to have ended. */
  static boolean currentHasEnded() {
    return getSynchronizations().stream()
        .anyMatch(synchronization ->
            synchronization instanceof TransactionMarker marker
                && (marker.committed || marker.resourceHasEnded.getAsBoolean()));
  }

  /** Whether the thread's connection is that of a transaction around the innermost one. */
  static boolean isSuspended(DataSource dataSource) {
    Object holder = getResource(dataSource);
    return holder != null && SUSPENDED.contains(holder);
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
  public void suspend() {
    Object holder = getResource(dataSource);
    suspendedHolder = holder != null && SUSPENDED.add(holder) ? holder : null;
  }

  @Override
  public void resume() {
    if (suspendedHolder != null) {
      SUSPENDED.remove(suspendedHolder);
    }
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
