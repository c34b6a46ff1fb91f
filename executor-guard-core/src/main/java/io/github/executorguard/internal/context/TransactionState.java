package io.github.executorguard.internal.context;

import java.util.Map;
import java.util.Set;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What Spring's transaction support had on this thread at one moment. */
public final class TransactionState {
  private static final boolean TRANSACTIONS =
      ThreadValue.isPresent(
          "org.springframework.transaction.support.TransactionSynchronizationManager");
  private static final TransactionState NOTHING = new TransactionState(false, Set.of());
  private static final TransactionState MANAGED = new TransactionState(true, Set.of());

  /** Whether a transaction was under way, whose owner will clean up. */
  private final boolean managed;

  private final Set<Object> resourceKeys;

  private TransactionState(boolean managed, Set<Object> resourceKeys) {
    this.managed = managed;
    this.resourceKeys = resourceKeys;
  }

  public static TransactionState current() {
    if (!TRANSACTIONS) {
      return NOTHING;
    }
    if (isManaged()) {
      return MANAGED;
    }
    Map<Object, Object> resources = TransactionSynchronizationManager.getResourceMap();
    return resources.isEmpty()
        ? NOTHING
        : new TransactionState(false, Set.copyOf(resources.keySet()));
  }

  private static boolean isManaged() {
    return TransactionSynchronizationManager.isSynchronizationActive()
        || TransactionSynchronizationManager.isActualTransactionActive();
  }

  /**
   * Rolls back a transaction that began since then and is still open. Returns whether there was
   * one.
   */
  public boolean rollBackLaterOnes() {
    if (!TRANSACTIONS || managed) {
      return false;
    }
    Map<Object, Object> resources = TransactionSynchronizationManager.getResourceMap();
    boolean leftOpen =
        isManaged() || (!resources.isEmpty() && !resourceKeys.containsAll(resources.keySet()));
    if (leftOpen) {
      OpenTransaction.rollBack(resourceKeys);
    }
    return leftOpen;
  }
}
