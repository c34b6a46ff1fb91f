package io.github.executorguard.soak;

import io.github.executorguard.Batcher;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolReport;
import io.github.executorguard.PoolSnapshot;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** One pool, and an account of it kept from the outside: what its callers and listener saw. */
final class Target {
  final GuardedExecutor pool;
  final Batcher<Runnable> batcher;

  /** Whether tasks pass through a decorator or a context, which may keep them from running. */
  final boolean wraps;

  final LongAdder sent = new LongAdder();
  final LongAdder rejected = new LongAdder();
  final LongAdder cancelled = new LongAdder();
  final LongAdder pending = new LongAdder();
  final LongAdder wronglyRun = new LongAdder();
  final LongAdder outOfOrder = new LongAdder();
  private final LongAdder lossesTold = new LongAdder();
  private final MeterRegistry registry = FaultyLibraries.registry();

  /** What the pool does with keys. */
  enum Keys {
    NONE,
    FAIR,
    ORDERED
  }

  Target(Rejection policy, Keys keys) {
    pool =
        new GuardedExecutor(
            PoolProfile.builder((policy + "-" + keys).toLowerCase(Locale.ROOT))
                .coreSize(2)
                .rejection(policy)
                .blockTimeout(Duration.ofMillis(20))
                .maxHeldCallers(2)
                .droppedCounter("dropped")
                .propagateContext(policy == Rejection.DROP)
                .fair(keys == Keys.FAIR)
                .ordered(keys == Keys.ORDERED)
                .build());
    wraps = policy == Rejection.DROP || policy == Rejection.CALLER_RUNS;
    if (wraps) {
      pool.setTaskDecorator(Target::decorate);
    }
    pool.bindTo(registry);
    pool.setThreadFactory(body -> {
      Fault.THREAD_FACTORY.maybeThrow();
      return pool.createThread(body);
    });
    pool.addLossListener(lost -> Fault.LOSS_LISTENER.maybeThrow());
    pool.addLossListener(lost -> Fault.maybeStall(20_000, Duration.ofMillis(200)));
    pool.addLossListener(lost -> lossesTold.increment());
    batcher =
        pool.batching(
            16,
            items -> {
              Fault.BATCH_HANDLER.maybeThrow();
              items.forEach(Runnable::run);
            });
  }

  private static Runnable decorate(Runnable task) {
    Fault.DECORATING.maybeThrow();
    return () -> {
      Fault.DECORATOR_BEFORE.maybeThrow();
      task.run();
      Fault.DECORATOR_AFTER.maybeThrow();
    };
  }

  /** Gives the pool other settings, and sometimes pauses it. */
  void disturb() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    int core = random.nextInt(3);
    boolean timed = !Fault.oneIn(4);
    boolean mayReorder = timed && !pool.profile().ordered();
    boolean capped = pool.profile().fair() && Fault.oneIn(3);
    pool.reconfigure(settings ->
        settings
            .coreSize(core)
            .maxSize(Math.max(1, core + random.nextInt(4)))
            .queueCapacity(Fault.oneIn(10) ? random.nextInt(2, 100) : 4_000)
            .growth(List.of(Growth.values()).get(random.nextInt(Growth.values().length)))
            .keepAlive(Duration.ofMillis(random.nextInt(20)))
            .timeout(timed ? anyTimeout() : null)
            .interruptOnTimeout(random.nextBoolean())
            .maxThreadsPerKey(capped ? 1 : null)
            .queueOrder(mayReorder && Fault.oneIn(3) ? QueueOrder.ADAPTIVE : QueueOrder.FIFO));
    if (Fault.oneIn(4)) {
      pool.stop(Fault.STOP_CALLBACK::maybeThrow);
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
      pool.start();
    }
  }

  /** A long timeout shows in the heap if anything is kept until its deadline. */
  private static Duration anyTimeout() {
    return Fault.oneIn(10)
        ? Duration.ofHours(1)
        : Duration.ofMillis(ThreadLocalRandom.current().nextInt(5, 100));
  }

  /** Returns the promises that the pool, which is at rest, has broken. */
  List<String> audit() {
    PoolSnapshot now = pool.snapshot();
    long outcomes = Stream.of(Outcome.values()).mapToLong(now::count).sum();
    long unstarted = now.count(Outcome.REJECTED) + now.count(Outcome.DROPPED);
    return Stream.of(
            new Figure("submitted", now.submitted(), sent.sum()),
            new Figure("outcomes", outcomes, sent.sum()),
            new Figure("rejected", now.count(Outcome.REJECTED), rejected.sum()),
            new Figure("cancelled", now.count(Outcome.CANCELLED), cancelled.sum()),
            new Figure(
                "losses told or skipped",
                lossesTold.sum()
                    + (long)
                        registry.get("executor.guard.listener.skipped").functionCounter().count(),
                unstarted + now.count(Outcome.ABANDONED)),
            new Figure(
                "dropped counter", (long) registry.get("dropped").counter().count(), unstarted),
            new Figure("gauges", (long) now.active() + now.queued() + now.heldCallers(), 0),
            new Figure("tasks out of order", outOfOrder.sum(), 0),
            new Figure("keys", PoolReport.of(pool).keys().size(), 0),
            new Figure("pending futures", pending.sum(), 0),
            new Figure("tasks run twice, or completed unrun", wronglyRun.sum(), 0))
        .filter(figure -> figure.actual() != figure.expected())
        .map(figure ->
            "Pool %s, %s: %d, not %d"
                .formatted(
                    pool.profile().name(), figure.name(), figure.actual(), figure.expected()))
        .toList();
  }

  private record Figure(String name, long actual, long expected) {}
}
