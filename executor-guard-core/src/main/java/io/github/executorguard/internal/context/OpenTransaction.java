package io.github.executorguard.internal.context;

import static org.springframework.transaction.support.TransactionSynchronization.STATUS_ROLLED_BACK;

import io.github.executorguard.internal.logging.UserCode;
import jakarta.persistence.EntityManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.SimpleConnectionHandle;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * Ends a transaction that code left open on this thread. Its {@code TransactionStatus} is lost, so
 * this works from the resources that are bound to the thread. It rolls back JDBC's and JPA's, and
 * unbinds all of them.
 */
final class OpenTransaction {
  private static final boolean JDBC =
      ThreadValue.isPresent("org.springframework.jdbc.datasource.ConnectionHolder");
  private static final boolean JPA =
      ThreadValue.isPresent("org.springframework.orm.jpa.EntityManagerHolder")
          && ThreadValue.isPresent("jakarta.persistence.EntityManager");

  private OpenTransaction() {}

  /** These resources were there before, such as open-in-view's, and stay open. */
  @SuppressWarnings("ReferenceEquality") // another resource may have taken an earlier one's key
  static void rollBack(Map<Object, Object> earlier) {
    boolean synchronizing = TransactionSynchronizationManager.isSynchronizationActive();
    Map<Object, Object> resources = Map.copyOf(TransactionSynchronizationManager.getResourceMap());
    try {
      resources
          .values()
          .forEach(resource -> UserCode.runSafely("A rollback", () -> rollBack(resource)));
      if (synchronizing) {
        TransactionSynchronizationUtils.triggerBeforeCompletion();
        TransactionSynchronizationUtils.triggerAfterCompletion(STATUS_ROLLED_BACK);
      }
    } finally {
      TransactionSynchronizationManager.clear();
      for (Object key : resources.keySet()) {
        // A synchronization may have released its own resource already.
        Object resource =
            earlier.get(key) == resources.get(key)
                ? null
                : TransactionSynchronizationManager.unbindResourceIfPossible(key);
        if (resource != null) {
          UserCode.runSafely("Closing a transaction's resource", () -> close(resource));
        }
      }
    }
  }

  private static void rollBack(Object resource) {
    if (JPA) {
      JpaResource.rollBack(resource);
    }
    if (JDBC) {
      JdbcResource.rollBack(resource);
    }
  }

  private static void close(Object resource) {
    if (JPA) {
      JpaResource.close(resource);
    }
    if (JDBC) {
      JdbcResource.close(resource);
    }
  }

  private static final class JpaResource {
    static void rollBack(Object resource) {
      if (resource instanceof EntityManagerHolder holder) {
        EntityManager manager = holder.getEntityManager();
        holder.clear();
        if (manager.getTransaction().isActive()) {
          manager.getTransaction().rollback();
          manager.clear();
        }
      }
    }

    static void close(Object resource) {
      if (resource instanceof EntityManagerHolder holder) {
        holder.getEntityManager().close();
      }
    }
  }

  private static final class JdbcResource {
    static void rollBack(Object resource) {
      try {
        Connection connection = ownConnectionOf(resource);
        if (connection != null && !connection.getAutoCommit()) {
          connection.rollback();
        }
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }

    static void close(Object resource) {
      try {
        Connection connection = ownConnectionOf(resource);
        if (connection != null) {
          connection.close();
        }
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }

    /**
     * Under JPA the holder only borrows the entity manager's connection, through another handle.
     */
    private static @Nullable Connection ownConnectionOf(Object resource) {
      return resource instanceof ConnectionHolder holder
              && holder.getConnectionHandle() instanceof SimpleConnectionHandle handle
          ? handle.getConnection()
          : null;
    }
  }
}
