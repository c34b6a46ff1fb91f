package io.github.executorguard.internal.dispatch;

import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.sun.management.ThreadMXBean;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A worker takes and finishes tasks without memory, so that a full heap cannot lose one. */
class NoAllocationTests {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int TASKS = 600;

  private long now;

  static Stream<Arguments> pools() {
    return Stream.of(
        argumentSet("FIFO", settings()),
        argumentSet("timeout", settings().timeout(ofMillis(400))),
        argumentSet(
            "adaptive queue", settings().timeout(ofMillis(400)).queueOrder(QueueOrder.ADAPTIVE)),
        argumentSet("fair", settings().fair(true).timeout(ofMillis(400))),
        argumentSet("ordered", settings().ordered(true)),
        argumentSet("adaptive growth", settings().growth(Growth.ADAPTIVE)));
  }

  private static PoolProfile.Builder settings() {
    return sized(1, 1, 2 * TASKS);
  }

  @ParameterizedTest
  @MethodSource("pools")
  void aWorkersStepsAllocateNothing(PoolProfile.Builder settings) {
    NoThreads runtime = new NoThreads();
    Dispatcher pool = new Dispatcher(settings.build(), () -> now, runtime);
    Duration timeout = pool.profile().timeout();
    for (int i = 0; i < TASKS; i++) {
      pool.offer(
          TestTasks.task(
              pool,
              TaskKind.SUBMITTED,
              "body",
              "key" + i % 7,
              now,
              timeout == null ? 0 : timeout.toNanos()));
    }
    Worker worker = runtime.workers.get(0);
    int steps = 0;
    int allocating = 0;

    for (pool.take(worker); worker.task != null; steps++) {
      now += 1_000_000;
      long before = THREADS.getCurrentThreadAllocatedBytes();
      pool.finish(worker, OutcomeReason.FAILED, null, now);
      pool.tick();
      pool.take(worker);
      allocating += THREADS.getCurrentThreadAllocatedBytes() > before ? 1 : 0;
    }

    assertThat(steps).isGreaterThan(TASKS / 2);
    // The JVM itself allocates now and then, to load a class or to prepare a compilation.
    assertThat(allocating).isLessThan(steps / 5);
  }
}
