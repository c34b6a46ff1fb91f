package io.github.executorguard.samples.durable;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** How fast a standing backlog is worked off. The contenders take turns within each round. */
final class ThroughputBenchmark {
  private static final int ROUNDS = 3;
  private static final int BACKLOG = 80_000;
  private static final long SETTLE_MILLIS = 1_000;
  private static final long MEASURE_MILLIS = 2_000;

  private final DatabaseServer server;

  ThroughputBenchmark(DatabaseServer server) {
    this.server = server;
  }

  void compare(int instances) throws InterruptedException {
    List<Contender> contenders = Contender.all();
    for (Contender contender : contenders.subList(0, 3)) {
      warmUp(contender);
    }
    Results results = new Results("Charges a second, " + instances + " instance(s)");
    for (int round = 0; round < ROUNDS; round++) {
      for (Contender contender : contenders) {
        results.add(contender.name(), measure(contender, instances, BACKLOG));
      }
    }
    results.print();
  }

  void underBacklog() throws InterruptedException {
    Contender durable = new DurableContender();
    warmUp(durable);
    Results results = new Results("Charges a second by backlog");
    for (int round = 0; round < ROUNDS; round++) {
      for (int backlog : new int[] {BACKLOG, 1_000_000}) {
        results.add(backlog + " rows", measure(durable, 1, backlog));
      }
      if (server.isPostgresql()) {
        results.add("1000000 rows that arrive at once, unanalysed", measureFlood(durable));
      }
    }
    results.print();
  }

  private void warmUp(Contender contender) throws InterruptedException {
    for (int pass = 0; pass < 2; pass++) {
      measure(contender, 1, BACKLOG);
    }
  }

  private double measure(Contender contender, int instances, int backlog)
      throws InterruptedException {
    LongAdder begun = new LongAdder();
    double rate;
    try (Fleet fleet = Fleet.start(server, contender, instances, id -> begun.increment())) {
      fleet.enqueue(0, () -> {});
      multiply(contender.table(), backlog);
      if (server.isPostgresql()) {
        server.jdbc().execute("vacuum analyze " + contender.table());
        server.jdbc().execute("checkpoint");
      } else {
        server.jdbc().execute("analyze table " + contender.table());
      }
      fleet.work();
      rate = rate(begun);
    }
    long charged = count("charges");
    if (charged != begun.sum()
        || charged == backlog
        || charged + count(contender.table()) != backlog) {
      throw new IllegalStateException(contender.name() + " lost work, or ran out of it.");
    }
    return rate;
  }

  /** The statements have been planned for an empty table, and autovacuum has yet to notice. */
  private double measureFlood(Contender contender) throws InterruptedException {
    LongAdder begun = new LongAdder();
    try (Fleet fleet = Fleet.start(server, contender, 1, id -> begun.increment())) {
      fleet.work();
      for (int id = 1; id <= 1_000; id++) {
        fleet.enqueue(id, () -> {});
        while (begun.sum() < id) {
          Thread.sleep(1);
        }
        if (id % 100 == 0 && id <= 700) {
          server.jdbc().execute("vacuum analyze " + contender.table());
        }
      }
      server
          .jdbc()
          .execute(
              """
              insert into %s (task_instance, task_name, task_data, execution_time, enqueued_at)
              select lpad(to_hex(n), 36, '0'), 'charge',
                     '{"format":1,"payload":{"id":0,"account":"account-42","tokens":1234}}',
                     now() - (1000000 - n) * interval '1 ms', now()
              from generate_series(1, 1000000) n
              """
                  .formatted(contender.table()));
      server.jdbc().execute("checkpoint");
      fleet.enqueue(0, () -> {});
      return rate(begun);
    }
  }

  static double rate(LongAdder begun) throws InterruptedException {
    Thread.sleep(SETTLE_MILLIS);
    long before = begun.sum();
    long start = System.nanoTime();
    Thread.sleep(MEASURE_MILLIS);
    return (double) (begun.sum() - before) * 1e9 / (double) (System.nanoTime() - start);
  }

  /** Copies the one stored row, with ids in the order that the contender itself would give. */
  private void multiply(String table, int rows) {
    boolean ours = !table.equals("scheduled_tasks");
    boolean postgresql = server.isPostgresql();
    String ordered = postgresql ? "lpad(to_hex(n), 36, '0')" : "lpad(hex(n), 36, '0')";
    String random = postgresql ? "gen_random_uuid()::text" : "md5(n)";
    String age = postgresql ? "(%d - n) * interval '1 ms'" : "interval (%d - n) * 1000 microsecond";
    String numbers =
        postgresql ? "generate_series(2, %d) n" : "(select seq as n from seq_2_to_%d) numbers";
    String extra = ours ? ", enqueued_at" : "";
    server
        .jdbc()
        .execute(
            """
            insert into %1$s (task_instance, execution_time, task_name, task_data, picked, version%3$s)
            select %2$s, execution_time - %4$s,
                   task_name, task_data, picked, version%3$s
            from %1$s, %5$s
            """
                .formatted(
                    table,
                    ours ? ordered : random,
                    extra,
                    age.formatted(rows),
                    numbers.formatted(rows)));
  }

  private long count(String table) {
    return requireNonNull(
        server.jdbc().queryForObject("select count(*) from " + table, Long.class));
  }
}
