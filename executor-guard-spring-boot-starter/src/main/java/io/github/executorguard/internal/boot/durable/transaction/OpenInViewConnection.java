package io.github.executorguard.internal.boot.durable.transaction;

import java.sql.Connection;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * The connection that open-in-view keeps from a request's first query to its end. Requests that
 * each kept one and waited for a second, to store a call, would deadlock the connection pool.
 */
final class OpenInViewConnection {
  private static final boolean HIBERNATE =
      isPresent("org.hibernate.Session")
          && isPresent("org.springframework.orm.jpa.JpaTransactionManager");

  private OpenInViewConnection() {}

  private static boolean isPresent(String type) {
    return ClassUtils.isPresent(type, OpenInViewConnection.class.getClassLoader());
  }

  /** Returns null unless this thread keeps a connection that no transaction is using. */
  static @Nullable Connection find(PlatformTransactionManager manager) {
    return HIBERNATE ? Hibernate.find(manager) : null;
  }

  private static final class Hibernate {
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
