package example;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.context.ApplicationContext;
import org.springframework.stereotype.Component;

/** Fills three pools through {@code @Async}, and reads threads, queue and drops from the meters. */
@Component
class TableCheck implements Check {
  private final ApplicationContext context;
  private final Work work;

  TableCheck(ApplicationContext context, Work work) {
    this.context = context;
    this.work = work;
  }

  @Override
  public void run() {
    MeterRegistry meters =
        context.getBeanProvider(MeterRegistry.class).getIfAvailable(this::ownRegistry);
    expect(
        fill(meters, "usageExecutor", work::usage, 2, 102, 105, 106),
        "2/0/0 2/100/0 5/100/0 5/100/1 ");
    expect(
        fill(meters, "wide-pool", work::wide, 45, 135, 136, 180, 181),
        "45/0/0 45/90/0 46/90/0 90/90/0 90/90/1 ");
    expect(fill(meters, "깊은.풀", work::deep, 100), "5/95/0 ");

    Thread worker = work.named().join();
    expect(worker.isVirtual(), Boolean.getBoolean("spring.threads.virtual.enabled"));

    work.usage(() -> {
      throw new IllegalStateException("This task fails on purpose");
    });
    awaitIdle();
    expect(
        meters
            .get("executor.guard.tasks")
            .tags("name", "usageExecutor", "outcome", "failed")
            .functionCounter()
            .count(),
        1.0);
  }

  private MeterRegistry ownRegistry() {
    MeterRegistry meters = new SimpleMeterRegistry();
    PoolGroup.of(context).pools().forEach(pool -> pool.bindTo(meters));
    return meters;
  }

  private String fill(MeterRegistry meters, String pool, Consumer<Runnable> call, int... steps) {
    String dropped = context.getBean(pool, GuardedExecutor.class).profile().droppedCounter();
    CompletableFuture<Void> release = new CompletableFuture<>();
    StringBuilder table = new StringBuilder();
    try {
      int submitted = 0;
      for (int step : steps) {
        for (; submitted < step; submitted++) {
          call.accept(release::join);
        }
        table.append(
            "%.0f/%.0f/%.0f "
                .formatted(
                    meters.get("executor.guard.pool.size").tag("name", pool).gauge().value(),
                    meters.get("executor.guard.queue.size").tag("name", pool).gauge().value(),
                    meters.get(dropped).counter().count()));
      }
    } finally {
      release.complete(null);
    }
    awaitIdle();
    return table.toString();
  }

  private void awaitIdle() {
    expect(PoolGroup.of(context).awaitIdle(Duration.ofSeconds(60)), true);
  }
}
