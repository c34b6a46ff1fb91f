package io.github.executorguard.samples.durable;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** What a call costs its caller, and how soon after its commit it starts. */
final class CallBenchmark {
  private static final int ROUNDS = 5;
  private static final int CALLS = 2_000;
  private static final int SAMPLES = 500;

  private final DatabaseServer server;
  private final List<Contender> contenders = Contender.all().subList(0, 3);

  CallBenchmark(DatabaseServer server) {
    this.server = server;
  }

  void run() throws InterruptedException {
    Results cost = new Results("Microseconds to store and commit a call");
    for (int round = -2; round < ROUNDS; round++) {
      for (Contender contender : contenders.subList(0, 2)) {
        double micros = enqueueMicros(contender);
        if (round >= 0) {
          cost.add(contender.name(), micros);
        }
      }
    }
    cost.print();
    for (Contender contender : contenders) {
      if (!contender.equals(contenders.get(1))) {
        latencies(contender, 1, 5_000, 0); // to warm up
      }
    }
    System.out.printf("%n| Commit to start, ms | Instances | p50 | p99 |%n|---|---:|---:|---:|%n");
    for (int instances : new int[] {1, 3}) {
      for (Contender contender : contenders) {
        // db-scheduler's default waits for a poll, so its calls must span its whole interval.
        int pause = contender.equals(contenders.get(1)) ? 19 : 8;
        List<Double> millis = latencies(contender, instances, SAMPLES, pause);
        System.out.printf(
            "| %s | %d | %.2f | %.2f |%n",
            contender.name(),
            instances,
            Results.percentile(millis, 0.5),
            Results.percentile(millis, 0.99));
      }
    }
  }

  private double enqueueMicros(Contender contender) {
    try (Fleet fleet = Fleet.start(server, contender, 1, id -> {})) {
      long start = 0;
      for (int id = -CALLS / 4; id < CALLS; id++) {
        start = id == 0 ? System.nanoTime() : start;
        fleet.enqueue(id, () -> {});
      }
      return (double) (System.nanoTime() - start) / 1e3 / CALLS;
    }
  }

  /** Timed from just before the commit, since work can start before the caller hears of it. */
  private List<Double> latencies(Contender contender, int instances, int samples, int pauseMillis)
      throws InterruptedException {
    long[] committing = new long[samples];
    long[] started = new long[samples];
    CountDownLatch all = new CountDownLatch(samples);
    try (Fleet fleet =
        Fleet.start(
            server,
            contender,
            instances,
            id -> {
              started[id] = System.nanoTime();
              all.countDown();
            })) {
      fleet.work();
      for (int i = 0; i < samples; i++) {
        int id = i;
        Thread.sleep(pauseMillis);
        fleet.enqueue(id, () -> committing[id] = System.nanoTime());
      }
      if (!all.await(1, TimeUnit.MINUTES)) {
        throw new IllegalStateException(contender.name() + " did not start every call.");
      }
    }
    List<Double> millis = new ArrayList<>();
    for (int id = 0; id < samples; id++) {
      millis.add((double) (started[id] - committing[id]) / 1e6);
    }
    return millis;
  }
}
