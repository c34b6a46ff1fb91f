package io.github.executorguard.internal.boot.durable.database;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * The application's data source, for the library's own statements. Spring binds connections by data
 * source, so no transaction of the application's encloses these. They run at READ COMMITTED, which
 * takes no gap locks, and under a time limit, so that a lost answer stops no thread for good.
 */
final class LibraryDataSource extends DelegatingDataSource {
  private final Dialect dialect;
  private final int defaultIsolation;
  private final int timeoutSeconds;

  LibraryDataSource(DataSource target, Dialect dialect, int defaultIsolation, int timeoutSeconds) {
    super(target);
    this.dialect = dialect;
    this.defaultIsolation = defaultIsolation;
    this.timeoutSeconds = timeoutSeconds;
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = super.getConnection();
    try {
      int networkTimeout = connection.getNetworkTimeout();
      // Twice as long, so that a server which does answer has time to cancel the statement.
      connection.setNetworkTimeout(Runnable::run, 2_000 * timeoutSeconds);
      setIsolation(connection, Connection.TRANSACTION_READ_COMMITTED);
      return proxy((proxy, method, arguments) -> {
        if (method.getName().equals("close")) {
          restoreAndClose(connection, networkTimeout);
          return null;
        }
        Object result = AopUtils.invokeJoinpointUsingReflection(connection, method, arguments);
        // H2 would keep the limit for the connection's next user, and has one for locks.
        if (result instanceof Statement statement && dialect != Dialect.H2) {
          statement.setQueryTimeout(timeoutSeconds);
        }
        return result;
      });
    } catch (SQLException | RuntimeException | Error e) {
      JdbcUtils.closeConnection(connection);
      throw e;
    }
  }

  private void restoreAndClose(Connection connection, int networkTimeout) throws SQLException {
    try (connection) {
      if (!connection.isClosed()) {
        if (!connection.getAutoCommit()) {
          connection.rollback();
        }
        setIsolation(connection, defaultIsolation);
        connection.setNetworkTimeout(Runnable::run, networkTimeout);
      }
    }
  }

  private void setIsolation(Connection connection, int isolation) throws SQLException {
    if (defaultIsolation != Connection.TRANSACTION_READ_COMMITTED) {
      connection.setTransactionIsolation(isolation);
    }
  }

  static Connection proxy(InvocationHandler handler) {
    Class<?>[] types = {Connection.class};
    return (Connection)
        Proxy.newProxyInstance(LibraryDataSource.class.getClassLoader(), types, handler);
  }
}
