package io.github.executorguard.benchmarks.sizing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.ThreadLocalRandom;

/** Transactions on PostgreSQL that insert a row and add it to one of a few shared totals. */
final class Inserts implements AutoCloseable {
  static final int CONNECTIONS = 64;
  static final int TOTALS = 4;

  private final BlockingDeque<Connection> connections = new LinkedBlockingDeque<>();

  Inserts(String url) throws SQLException {
    for (int i = 0; i < CONNECTIONS; i++) {
      Connection connection = DriverManager.getConnection(url);
      connection.setAutoCommit(false);
      connections.add(connection);
    }
  }

  /** Makes empty tables, so that no run meets the rows of another. */
  void reset() throws SQLException, InterruptedException {
    commit(
        "drop table if exists sizing_usage, sizing_total",
        "create table sizing_usage (id bigserial primary key, account int)",
        "create table sizing_total (account int primary key, calls bigint)",
        "insert into sizing_total select n, 0 from generate_series(1, %d) n".formatted(TOTALS));
  }

  boolean insert() throws SQLException, InterruptedException {
    int account = 1 + ThreadLocalRandom.current().nextInt(TOTALS);
    commit(
        "insert into sizing_usage (account) values (" + account + ")",
        "update sizing_total set calls = calls + 1 where account = " + account);
    return true;
  }

  private void commit(String... statements) throws SQLException, InterruptedException {
    Connection connection = connections.takeFirst();
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
      connection.commit();
    } catch (SQLException e) {
      connection.rollback();
      throw e;
    } finally {
      connections.addFirst(connection);
    }
  }

  @Override
  public void close() throws SQLException {
    for (Connection connection : connections) {
      connection.close();
    }
  }
}
