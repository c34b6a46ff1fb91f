package io.github.executorguard.internal.boot.durable.database;

import io.github.executorguard.internal.boot.jdbc.ConnectionPools;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;

/**
 * Keeps attempts from taking the last connection. Each holds one for as long as it runs, so without
 * this, slow attempts would stop their own heartbeats, be presumed dead, and never get to commit.
 * Each pool has a share of the rest, so that one pool's backlog cannot take another's connections.
 */
public final class ConnectionBudget {
  private final List<IntSupplier> demands = new CopyOnWriteArrayList<>();
  private final int size;
  private final Semaphore permits;

  private ConnectionBudget(int size) {
    this.size = size;
    this.permits = new Semaphore(size, true);
  }

  static ConnectionBudget of(DataSource dataSource, BeanFactory beans) {
    int connections = ConnectionPools.sizeOf(dataSource, beans).orElse(Integer.MAX_VALUE);
    return new ConnectionBudget(Math.max(1, connections - 1));
  }

  /** Adds a pool, by the number of attempts that it could now run at once. */
  public void admit(IntSupplier demand) {
    demands.add(demand);
  }

  /** How many attempts a pool with this demand may run. The largest pools give way first. */
  public int shareOf(int demand) {
    int share = Math.min(demand, size);
    while (share > 1 && totalIfCappedAt(share) > size) {
      share--;
    }
    return share;
  }

  private long totalIfCappedAt(int cap) {
    long total = 0;
    for (IntSupplier demand : demands) {
      total += Math.min(demand.getAsInt(), cap);
    }
    return total;
  }

  public void acquire() throws InterruptedException {
    permits.acquire();
  }

  public void release() {
    permits.release();
  }
}
