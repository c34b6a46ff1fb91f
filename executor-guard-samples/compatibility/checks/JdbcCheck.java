package example;

import io.github.executorguard.GuardedExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** A task reaches the database, and a guarded call is refused in a transaction it would leave. */
@Component
class JdbcCheck implements Check {
  private final Work work;
  private final JdbcTemplate jdbc;
  private final TransactionTemplate transactions;
  private final GuardedExecutor pool;

  JdbcCheck(Work work, JdbcTemplate jdbc, TransactionTemplate transactions, GuardedExecutor jobs) {
    this.work = work;
    this.jdbc = jdbc;
    this.transactions = transactions;
    this.pool = jobs;
  }

  @Override
  public void run() throws Exception {
    expect(pool.submit(() -> jdbc.queryForObject("select 6 * 7", Integer.class)).get(), 42);
    try {
      throw new AssertionError("Ran on " + transactions.execute(status -> work.guarded()));
    } catch (IllegalStateException refusal) {
      expectIn(refusal.getMessage(), "transaction");
    }
  }
}
