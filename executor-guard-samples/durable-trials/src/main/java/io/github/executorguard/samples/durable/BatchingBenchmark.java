package io.github.executorguard.samples.durable;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.Batcher;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.samples.durable.Contender.Charge;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;

/** Events stored a second through one pool of two threads and two connections. */
final class BatchingBenchmark {
  private static final int ROUNDS = 5;
  private static final Duration LENGTH = Duration.ofSeconds(2);

  static class Recorder {
    private final JdbcTemplate jdbc;

    Recorder(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Async("usageExecutor")
    public void recordOne(Charge event) {
      event.insert(jdbc);
    }

    void recordAll(List<Charge> events) {
      jdbc.batchUpdate(
          "insert into charges values (?, ?, ?)",
          events,
          events.size(),
          (statement, event) -> {
            statement.setInt(1, event.id());
            statement.setString(2, event.account());
            statement.setLong(3, event.tokens());
          });
    }
  }

  private final DatabaseServer server;

  BatchingBenchmark(DatabaseServer server) {
    this.server = server;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the stored rows are counted
  void run() {
    server.jdbc().execute(Contender.CHARGES);
    try (ConfigurableApplicationContext context =
        Applications.start(
            Recorder.class,
            server.url(),
            2,
            "pools.usageExecutor.core-size=2",
            "pools.usageExecutor.queue-capacity=1000",
            "pools.usageExecutor.rejection=block")) {
      Recorder recorder = context.getBean(Recorder.class);
      GuardedExecutor pool = context.getBean("usageExecutor", GuardedExecutor.class);
      Map<String, Consumer<Charge>> ways = new LinkedHashMap<>();
      ways.put("@Async, one insert each", recorder::recordOne);
      for (int size : new int[] {10, 50, 200}) {
        Batcher<Charge> batcher = pool.batching(size, recorder::recordAll);
        ways.put("Batches of up to " + size, batcher::add);
      }
      Results results = new Results("Events a second");
      for (int round = -1; round < ROUNDS; round++) {
        for (Map.Entry<String, Consumer<Charge>> way : ways.entrySet()) {
          double rate = measure(pool, way.getValue());
          if (round >= 0) {
            results.add(way.getKey(), rate);
          }
        }
      }
      results.print();
    }
  }

  private double measure(GuardedExecutor pool, Consumer<Charge> way) {
    JdbcTemplate jdbc = server.jdbc();
    jdbc.execute("truncate charges");
    jdbc.execute("checkpoint");
    int sent = 0;
    long start = System.nanoTime();
    while (System.nanoTime() - start < LENGTH.toNanos()) {
      way.accept(Charge.numbered(sent++));
    }
    boolean idle = pool.awaitIdle(Duration.ofMinutes(1));
    double seconds = (double) (System.nanoTime() - start) / 1e9;
    int stored = requireNonNull(jdbc.queryForObject("select count(*) from charges", Integer.class));
    if (!idle || stored != sent) {
      throw new IllegalStateException("Stored %d of %d events.".formatted(stored, sent));
    }
    return sent / seconds;
  }
}
