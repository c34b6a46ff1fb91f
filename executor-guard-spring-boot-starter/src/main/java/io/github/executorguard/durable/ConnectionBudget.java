package io.github.executorguard.durable;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;
import org.springframework.util.ClassUtils;

/**
 * Keeps attempts from taking the last connection. Each holds one for as long as it runs, so without
 * this, slow attempts would stop their own heartbeats, be presumed dead, and never get to commit.
 */
final class ConnectionBudget {
  private final int size;
  private final Semaphore permits;

  private ConnectionBudget(int size) {
    this.size = size;
    this.permits = new Semaphore(size, true);
  }

  static ConnectionBudget of(DataSource dataSource) {
    boolean hikari =
        ClassUtils.isPresent(
            "com.zaxxer.hikari.HikariDataSource", ConnectionBudget.class.getClassLoader());
    int connections = hikari ? Hikari.size(dataSource) : Integer.MAX_VALUE;
    return new ConnectionBudget(Math.max(1, connections - 1));
  }

  /** How many attempts may run at once, over all pools. */
  int size() {
    return size;
  }

  void acquire() throws InterruptedException {
    permits.acquire();
  }

  void release() {
    permits.release();
  }

  private static final class Hikari {
    static int size(DataSource dataSource) {
      try {
        return dataSource.unwrap(HikariDataSource.class).getMaximumPoolSize();
      } catch (SQLException anotherKindOfPool) {
        return Integer.MAX_VALUE;
      }
    }
  }
}
