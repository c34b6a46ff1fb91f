package io.github.executorguard.internal.context;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What Spring's transaction support had on this thread at one moment. */
public final class TransactionState {
  private static final boolean TRANSACTIONS =
      ThreadValue.isPresent(
          "org.springframework.transaction.support.TransactionSynchronizationManager");
  private static final TransactionState NOTHING = new TransactionState(false, Map.of(), null);
  private static final TransactionState IN_TRANSACTION = new TransactionState(true, Map.of(), null);

  /** Whether a transaction was under way, whose owner will end it. */
  private final boolean inTransaction;

  private final Map<Object, Object> resources;

  /**
   * Those of a scope with no transaction, such as {@code NOT_SUPPORTED}; null outside such a scope.
   */
  private final @Nullable List<TransactionSynchronization> synchronizations;

  private TransactionState(
      boolean inTransaction,
      Map<Object, Object> resources,
      @Nullable List<TransactionSynchronization> synchronizations) {
    this.inTransaction = inTransaction;
    this.resources = resources;
    this.synchronizations = synchronizations;
  }

  public static TransactionState current() {
    if (!TRANSACTIONS) {
      return NOTHING;
    }
    if (TransactionSynchronizationManager.isActualTransactionActive()) {
      return IN_TRANSACTION;
    }
    boolean inScope = TransactionSynchronizationManager.isSynchronizationActive();
    Map<Object, Object> bound = TransactionSynchronizationManager.getResourceMap();
    return bound.isEmpty() && !inScope
        ? NOTHING
        : new TransactionState(
            false,
            Map.copyOf(bound),
            inScope ? TransactionSynchronizationManager.getSynchronizations() : null);
  }

  /**
   * Rolls back a transaction that began since then and is still open. Returns whether there was
   * one.
   */
  public boolean rollBackLaterOnes() {
    if (!TRANSACTIONS || inTransaction || !isLeftOpen()) {
      return false;
    }
    OpenTransaction.rollBack(resources);
    if (synchronizations != null) {
      // The transaction had suspended the scope, whose owner still expects it.
      TransactionSynchronizationManager.initSynchronization();
      for (TransactionSynchronization suspended : synchronizations) {
        suspended.resume();
        TransactionSynchronizationManager.registerSynchronization(suspended);
      }
    }
    return true;
  }

  private boolean isLeftOpen() {
    if (TransactionSynchronizationManager.isActualTransactionActive()) {
      return true;
    }
    // A scope releases what was bound within it.
    Map<Object, Object> bound = TransactionSynchronizationManager.getResourceMap();
    return synchronizations == null
        && (TransactionSynchronizationManager.isSynchronizationActive()
            || (!bound.isEmpty() && !resources.keySet().containsAll(bound.keySet())));
  }
}
