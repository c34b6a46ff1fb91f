package io.github.executorguard;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Puts a load on a real pool, whose tasks hold their threads for a time on a clock that it moves.
 */
final class LoadFixture implements AutoCloseable {
  private static final long STEP_MILLIS = 10;

  private record Running(long dueAt, CountDownLatch release) {}

  final GuardedExecutor pool;

  // The clock overflows a few seconds in.
  private final AtomicLong now = new AtomicLong(Long.MAX_VALUE - TimeUnit.SECONDS.toNanos(7));
  private final Queue<Running> running = new ConcurrentLinkedQueue<>();
  private volatile LongSupplier latencyMillis = () -> 100;
  private volatile boolean failing;
  private Supplier<String> keys;

  LoadFixture(int core, int max, int queue) {
    this(core, max, queue, settings -> settings);
  }

  LoadFixture(int core, int max, int queue, UnaryOperator<PoolProfile.Builder> more) {
    PoolProfile.Builder settings =
        PoolProfile.builder("rig")
            .coreSize(core)
            .maxSize(max)
            .queueCapacity(queue)
            .rejection(PoolProfile.Rejection.DROP);
    Clock clock =
        new Clock() {
          @Override
          public long wallTime() {
            return 0;
          }

          @Override
          public long monotonicTime() {
            return now.get();
          }
        };
    pool = new GuardedExecutor(more.apply(settings).build(), clock);
  }

  void latency(long millis) {
    latency(() -> millis);
  }

  void latency(LongSupplier millis) {
    latencyMillis = millis;
  }

  void keys(Supplier<String> keys) {
    this.keys = keys;
  }

  void failing(boolean failing) {
    this.failing = failing;
  }

  /** Submits evenly at this rate for this long. */
  void run(int seconds, int perSecond) {
    long submitted = 0;
    for (long millis = STEP_MILLIS; millis <= seconds * 1000L; millis += STEP_MILLIS) {
      long due = millis * perSecond / 1000;
      burst((int) (due - submitted));
      submitted = due;
      pass(Duration.ofMillis(STEP_MILLIS));
    }
  }

  void burst(int tasks) {
    for (int i = 0; i < tasks; i++) {
      if (keys == null) {
        pool.submitCompletable("task", this::work);
      } else {
        pool.forKey(keys.get()).submit(this::work);
      }
      settle();
    }
  }

  /** Moves the clock, and does nothing else. */
  void elapse(Duration time) {
    now.addAndGet(time.toNanos());
  }

  /** Moves the clock in one jump, and ends the tasks that are then due. */
  void pass(Duration time) {
    elapse(time);
    if (pool.profile().timeout() != null) {
      pool.engine.dispatcher().expire();
      settle();
    }
    for (Running task : running.stream().filter(task -> task.dueAt - now.get() <= 0).toList()) {
      running.remove(task);
      task.release.countDown();
      settle();
    }
  }

  Void work() throws InterruptedException {
    Running task =
        new Running(
            now.get() + TimeUnit.MILLISECONDS.toNanos(latencyMillis.getAsLong()),
            new CountDownLatch(1));
    running.add(task);
    try {
      task.release.await();
    } finally {
      running.remove(task);
    }
    if (failing) {
      throw new IllegalStateException("downstream is down");
    }
    return null;
  }

  /** Waits until every task is queued or holds its thread. Awaitility polls too slowly for this. */
  void settle() {
    while (true) {
      PoolSnapshot pool = this.pool.snapshot();
      if (pool.active() == running.size() && pool.unfinished() == pool.active() + pool.queued()) {
        return;
      }
      assertThat(Thread.currentThread().isInterrupted()).as("timed out at %s", pool).isFalse();
      LockSupport.parkNanos(20_000);
    }
  }

  PoolReport report() {
    return PoolReport.of(pool);
  }

  void assertState(Diagnosis.State state, String... evidence) {
    Diagnosis diagnosis = report().diagnosis();
    assertThat(diagnosis.state()).as(diagnosis.summary()).isEqualTo(state);
    for (String part : evidence) {
      assertThat(diagnosis.summary()).contains(part);
    }
  }

  long lost() {
    return report().losses().values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public void close() {
    pool.shutdown(Duration.ZERO);
  }
}
