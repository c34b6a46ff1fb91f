package io.github.executorguard.internal.boot.durable.transaction;

import java.sql.Connection;
import org.hibernate.Session;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * What only a thread's Hibernate sessions can tell, for applications that may have no Hibernate.
 */
final class HibernateSessions {
  private static final boolean HIBERNATE =
      isPresent("org.hibernate.Session")
          && isPresent("org.springframework.orm.jpa.JpaTransactionManager");

  private HibernateSessions() {}

  private static boolean isPresent(String type) {
    return ClassUtils.isPresent(type, HibernateSessions.class.getClassLoader());
  }

  /** Whether a session that is in no transaction has changes, which nothing will write. */
  static boolean wouldLoseChanges() {
    return HIBERNATE && Hibernate.wouldLoseChanges();
  }

  /**
   * Returns the connection that open-in-view keeps for this thread, if no transaction is using it.
   * Requests that each kept one and waited for a second, to store a call, would deadlock the
   * connection pool.
   */
  static @Nullable Connection openInViewConnection(PlatformTransactionManager manager) {
    return HIBERNATE ? Hibernate.find(manager) : null;
  }

  private static final class Hibernate {
    static boolean wouldLoseChanges() {
      return TransactionSynchronizationManager.getResourceMap().values().stream()
          .anyMatch(resource ->
              resource instanceof EntityManagerHolder holder
                  && holder.getEntityManager().getDelegate() instanceof Session session
                  && !session.isJoinedToTransaction()
                  && session.isDirty());
    }

    static @Nullable Connection find(PlatformTransactionManager manager) {
      if (manager instanceof JpaTransactionManager jpa
          && TransactionSynchronizationManager.getResource(jpa.getResourceFactory())
              instanceof EntityManagerHolder holder
          && holder.getEntityManager().getDelegate()
              instanceof SharedSessionContractImplementor session
          && !session.isTransactionInProgress()) {
        LogicalConnectionImplementor kept = session.getJdbcCoordinator().getLogicalConnection();
        return kept.isPhysicallyConnected() ? kept.getPhysicalConnection() : null;
      }
      return null;
    }
  }
}
