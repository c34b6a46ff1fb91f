package io.github.executorguard.internal.boot.durable.transaction;

import jakarta.persistence.EntityTransaction;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What only a JPA transaction manager can tell, for applications that may have no JPA. */
final class JpaTransactions {
  private static final boolean JPA =
      isPresent("jakarta.persistence.EntityManager")
          && isPresent("org.springframework.orm.jpa.JpaTransactionManager");

  private JpaTransactions() {}

  private static boolean isPresent(String type) {
    return ClassUtils.isPresent(type, JpaTransactions.class.getClassLoader());
  }

  /**
   * Watches for the end of the JPA transaction that the manager has just begun, if any. A provider
   * runs its callbacks, such as Hibernate's post-commit listeners, before Spring reports the end.
   */
  static BooleanSupplier endOf(Object manager) {
    return JPA ? Jpa.endOf(manager) : () -> false;
  }

  /** Returns null unless the manager is JPA's and knows its data source. */
  static @Nullable DataSource dataSourceOf(Object manager) {
    return JPA ? Jpa.dataSourceOf(manager) : null;
  }

  private static final class Jpa {
    static @Nullable DataSource dataSourceOf(Object manager) {
      return manager instanceof JpaTransactionManager jpa ? jpa.getDataSource() : null;
    }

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
