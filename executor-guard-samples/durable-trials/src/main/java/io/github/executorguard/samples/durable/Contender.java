package io.github.executorguard.samples.durable;

import java.io.Serializable;
import java.util.List;
import java.util.function.IntConsumer;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * A way to run stored charges. All have ten threads and the same connections, and insert the charge
 * and remove its row in one transaction.
 */
interface Contender {
  int THREADS = 10;
  int CONNECTIONS = 14;
  String CHARGES = "create table charges (id integer, account text, tokens bigint)";

  /** A charge. It is serializable for db-scheduler's default format. */
  record Charge(int id, String account, long tokens) implements Serializable {
    static Charge numbered(int id) {
      return new Charge(id, "account-42", 1234);
    }

    void insert(JdbcTemplate jdbc) {
      jdbc.update("insert into charges values (?, ?, ?)", id, account, tokens);
    }
  }

  /** One application instance, which claims nothing until it is told to work. */
  interface Instance extends AutoCloseable {
    TransactionTemplate transaction();

    void enqueue(Charge charge);

    void work();

    @Override
    void close();
  }

  String name();

  String table();

  /** Starts an instance that tells the listener the id of each charge that it begins. */
  Instance start(DatabaseServer server, IntConsumer listener);

  /** Ours first, then db-scheduler as it comes, then its tunings. */
  static List<Contender> all() {
    return List.of(
        new DurableContender(),
        SchedulerContender.byDefault(),
        SchedulerContender.tuned(1, 4),
        SchedulerContender.tuned(4, 20),
        SchedulerContender.tuned(10, 50));
  }
}
