package io.github.executorguard.samples.durable;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.executorguard.TaskKey;
import io.github.executorguard.durable.Durable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.context.ConfigurableApplicationContext;

/** An ordered pool's rate, and what other keys' backlogs do to a quiet key's calls. */
final class OrderedBenchmark {
  private static final int ROUNDS = 3;
  private static final int BACKLOG = 100_000;
  private static final int QUIET_CALLS = 200;
  private static final String TABLE = "durable_ledger_executor";

  /** The backlog is spread over this many keys, which are blocked or being worked off. */
  private record Shape(String name, int keys, boolean blocked) {}

  private static final List<Shape> SHAPES =
      List.of(
          new Shape("No backlog", 0, true),
          new Shape("1 blocked key", 1, true),
          new Shape("1,000 blocked keys", 1_000, true),
          new Shape("1 flooding key", 1, false),
          new Shape("5 flooding keys", 5, false),
          new Shape("100 flooding keys", 100, false));

  static class Ledger {
    private final Semaphore quiet = new Semaphore(0);
    private final LongAdder others = new LongAdder();

    @Durable(value = "ledgerExecutor", name = "post")
    @TaskKey("#p0")
    public void post(String account) {
      if (account.equals("quiet")) {
        quiet.release();
      } else {
        others.increment();
      }
    }

    void awaitQuietCall() throws InterruptedException {
      if (!quiet.tryAcquire(30, SECONDS)) {
        throw new IllegalStateException("The quiet key's call did not start.");
      }
    }

    LongAdder others() {
      return others;
    }
  }

  private final Results median = new Results("A quiet key, ms from call to start, p50");
  private final Results tail = new Results("The same, p99");
  private final Results rate = new Results("Flooding keys' calls a second");
  private final DatabaseServer server;

  OrderedBenchmark(DatabaseServer server) {
    this.server = server;
  }

  void run() throws InterruptedException {
    for (Shape shape : SHAPES) {
      try (ConfigurableApplicationContext context =
          Applications.start(
              Ledger.class,
              server.url(),
              Contender.CONNECTIONS,
              "pools.ledgerExecutor.core-size=" + Contender.THREADS,
              "pools.ledgerExecutor.ordered=true")) {
        Ledger ledger = context.getBean(Ledger.class);
        // Warms up, and has the statements planned for empty tables.
        for (int pass = 0; pass < ROUNDS; pass++) {
          quietCalls(ledger);
        }
        store(shape);
        for (int round = 0; round < ROUNDS; round++) {
          List<Double> millis = quietCalls(ledger);
          median.add(shape.name(), Results.percentile(millis, 0.5));
          tail.add(shape.name(), Results.percentile(millis, 0.99));
          if (!shape.blocked()) {
            rate.add(shape.name(), ThroughputBenchmark.rate(ledger.others()));
          }
        }
      }
      server.jdbc().execute("drop table %1$s, %1$s_ordered".formatted(TABLE));
    }
    List.of(median, tail, rate).forEach(Results::print);
  }

  private static List<Double> quietCalls(Ledger ledger) throws InterruptedException {
    List<Double> millis = new ArrayList<>();
    for (int call = 0; call < QUIET_CALLS; call++) {
      long start = System.nanoTime();
      ledger.post("quiet");
      ledger.awaitQuietCall();
      millis.add((double) (System.nanoTime() - start) / 1e6);
      Thread.sleep(3); // or the next call would wait for this one's commit
    }
    return millis;
  }

  /** Stores the backlog in one statement. Calls that are not yet due block their keys. */
  private void store(Shape shape) throws InterruptedException {
    if (shape.keys() == 0) {
      return;
    }
    boolean postgresql = server.isPostgresql();
    String key = "concat('account-', mod(n, %d))".formatted(shape.keys());
    server
        .jdbc()
        .execute(
            """
            insert into %s_ordered (task_key, task_instance, task_name, task_data, execution_time, enqueued_at)
            select %s, concat('id-', n), 'post', '{"format":1,"payload":"other"}', date '%s', now() from %s
            """
                .formatted(
                    TABLE,
                    postgresql ? key + "::bytea" : key,
                    shape.blocked() ? "2999-01-01" : "2001-01-01",
                    (postgresql
                            ? "generate_series(1, %d) n"
                            : "(select seq as n from seq_1_to_%d) numbers")
                        .formatted(BACKLOG)));
    Thread.sleep(3_000); // for a sweep to find the keys
  }
}
