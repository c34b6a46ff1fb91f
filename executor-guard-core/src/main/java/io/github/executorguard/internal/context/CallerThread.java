package io.github.executorguard.internal.context;

import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What must be known of the calling thread before a pool may hold it. */
public final class CallerThread {
  private static final boolean TRANSACTIONS =
      ClassUtils.isPresent(
          "org.springframework.transaction.support.TransactionSynchronizationManager",
          CallerThread.class.getClassLoader());

  private CallerThread() {}

  /** Whether work on this thread would join a transaction, even one that has just ended. */
  public static boolean isInTransaction() {
    return TRANSACTIONS && TransactionSynchronizationManager.isActualTransactionActive();
  }

  /** Whether that transaction can still commit: its after-commit callbacks are not yet running. */
  public static boolean isInOpenTransaction() {
    return isInTransaction()
        && TransactionSynchronizationManager.isSynchronizationActive()
        && !AfterCommit.isRunning();
  }
}
