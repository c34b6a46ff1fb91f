package io.github.executorguard.samples.llmusage;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile.Rejection;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/**
 * Fills the real pool with tasks that do not finish, and prints what its meters read on the way. It
 * plays before the server starts, so no request meets the full pool. The tasks store nothing, but
 * once released they take as long as an insert: the pool learns its usual run time from them.
 */
@Component
@ConditionalOnBooleanProperty(name = "sample.demo", matchIfMissing = true)
class FillingDemo implements SmartLifecycle {
  private static final List<Integer> STEPS = List.of(2, 102, 105, 106);

  private final GuardedExecutor pool;
  private final MeterRegistry meters;
  private final DatabaseDelay delay;
  private volatile boolean played;

  FillingDemo(GuardedExecutor usageExecutor, MeterRegistry meters, DatabaseDelay delay) {
    this.delay = delay;
    this.pool = usageExecutor;
    this.meters = meters;
  }

  @Override
  public void start() {
    played = true;
    if (pool.profile().rejection() != Rejection.DROP) {
      System.out.println("The filling demo is skipped: it needs rejection: drop.");
      return;
    }
    CompletableFuture<Void> release = new CompletableFuture<>();
    try {
      System.out.println(fill(release));
    } finally {
      release.complete(null);
    }
    if (!pool.awaitIdle(delay.get().multipliedBy(pool.snapshot().submitted()).plusSeconds(30))) {
      throw new IllegalStateException("The demo's tasks did not finish. " + pool);
    }
  }

  private String fill(CompletableFuture<Void> release) {
    StringBuilder table =
        new StringBuilder(
            "%nusageExecutor (core %d, max %d, queue %d), with no task finishing:%n"
                .formatted(pool.getCorePoolSize(), pool.getMaxPoolSize(), pool.getQueueCapacity()));
    table.append("  tasks  threads  queued  dropped%n".formatted());
    int submitted = 0;
    for (int step : STEPS) {
      for (; submitted < step; submitted++) {
        pool.execute(() -> {
          release.join();
          delay.roundTrip();
        });
      }
      table.append(
          "%7.0f %8.0f %7.0f %8.0f%n"
              .formatted(
                  read("executor.guard.submitted"),
                  read("executor.guard.pool.size"),
                  read("executor.guard.queue.size"),
                  read("llm.usage.async.dropped")));
    }
    return table.toString();
  }

  private double read(String meter) {
    return meters
        .get(meter)
        .tag("name", "usageExecutor")
        .meter()
        .measure()
        .iterator()
        .next()
        .getValue();
  }

  @Override
  public void stop() {}

  @Override
  public boolean isRunning() {
    return played;
  }

  @Override
  public int getPhase() {
    return 0;
  }
}
