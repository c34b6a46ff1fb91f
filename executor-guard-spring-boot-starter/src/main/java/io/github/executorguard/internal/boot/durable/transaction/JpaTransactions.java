package io.github.executorguard.internal.boot.durable.transaction;

import jakarta.persistence.EntityTransaction;
import java.util.function.BooleanSupplier;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Tells when JPA's own transaction has ended. A provider runs its callbacks, such as Hibernate's
 * post-commit listeners, after that and before Spring reports the end.
 */
final class JpaTransactions {
  private static final boolean JPA =
      isPresent("jakarta.persistence.EntityManager")
          && isPresent("org.springframework.orm.jpa.JpaTransactionManager");

  private JpaTransactions() {}

  private static boolean isPresent(String type) {
    return ClassUtils.isPresent(type, JpaTransactions.class.getClassLoader());
  }

  /** Watches the transaction that the manager has just begun. Never true unless it is JPA's. */
  static BooleanSupplier endOf(Object manager) {
    return JPA ? Jpa.endOf(manager) : () -> false;
  }

  private static final class Jpa {
    static BooleanSupplier endOf(Object manager) {
      if (manager instanceof JpaTransactionManager jpa
          && TransactionSynchronizationManager.getResource(jpa.getResourceFactory())
              instanceof EntityManagerHolder holder) {
        EntityTransaction transaction = holder.getEntityManager().getTransaction();
        return () -> !transaction.isActive();
      }
      return () -> false;
    }
  }
}
