package io.github.executorguard.internal.boot.durable.database;

import static org.springframework.transaction.support.TransactionSynchronizationManager.hasResource;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** What db-scheduler is given: the attempt's connection during an attempt, and else one of ours. */
public final class SchedulerDataSource extends DelegatingDataSource {
  private final DataSource application;
  private final BooleanSupplier tableIsLarge;

  public SchedulerDataSource(Database database, BooleanSupplier tableIsLarge) {
    super(database.briefDataSource);
    this.application = database.dataSource;
    this.tableIsLarge = tableIsLarge;
  }

  @Override
  public Connection getConnection() throws SQLException {
    boolean inAttempt = hasResource(application);
    Connection connection =
        inAttempt ? DataSourceUtils.doGetConnection(application) : super.getConnection();
    return LibraryDataSource.proxy((proxy, method, arguments) -> {
      String name = method.getName();
      if (inAttempt && name.equals("getAutoCommit")) {
        return true; // or db-scheduler would commit the transaction, behind its manager's back
      }
      if (inAttempt && name.equals("close")) {
        DataSourceUtils.doReleaseConnection(connection, application);
        return null;
      }
      if (name.equals("prepareStatement") && tableIsLarge.getAsBoolean()) {
        // The table is usually near empty, so PostgreSQL caches plans that scan all of it,
        // and would keep them through a flood. It caches them by the statement's text.
        arguments[0] = arguments[0] + " /* large table */";
      }
      return AopUtils.invokeJoinpointUsingReflection(connection, method, arguments);
    });
  }
}
