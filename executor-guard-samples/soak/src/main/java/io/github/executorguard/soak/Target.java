package io.github.executorguard.soak;

import io.github.executorguard.Batcher;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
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
  private final LongAdder lossesTold = new LongAdder();
  private final MeterRegistry registry = Surroundings.registry();

  Target(Rejection policy) {
    pool =
        new GuardedExecutor(
            PoolProfile.builder(policy.name().toLowerCase(Locale.ROOT))
                .coreSize(2)
                .rejection(policy)
                .blockTimeout(Duration.ofMillis(20))
                .maxHeldCallers(2)
                .droppedCounter("dropped")
                .propagateContext(policy == Rejection.DROP)
                .build());
    wraps = policy == Rejection.DROP || policy == Rejection.CALLER_RUNS;
    if (wraps) {
      pool.setTaskDecorator(Target::decorate);
    }
    pool.bindTo(registry);
    pool.setThreadFactory(
        body -> {
          Mischief.THREAD_FACTORY.strike();
          return pool.createThread(body);
        });
    pool.addLossListener(lost -> Mischief.LOSS_LISTENER.strike());
    pool.addLossListener(lost -> lossesTold.increment());
    batcher =
        pool.batching(
            16,
            items -> {
              Mischief.BATCH_HANDLER.strike();
              items.forEach(Runnable::run);
            });
  }

  private static Runnable decorate(Runnable task) {
    Mischief.DECORATING.strike();
    return () -> {
      Mischief.DECORATOR_BEFORE.strike();
      task.run();
      Mischief.DECORATOR_AFTER.strike();
    };
  }

  /** Gives the pool other settings, and sometimes pauses it. */
  void disturb() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    int core = random.nextInt(3);
    boolean timed = !Mischief.oneIn(4);
    pool.reconfigure(
        settings ->
            settings
                .coreSize(core)
                .maxSize(Math.max(1, core + random.nextInt(4)))
                .queueCapacity(Mischief.oneIn(10) ? random.nextInt(1, 100) : 4_000)
                .growth(random.nextBoolean() ? Growth.QUEUE_FIRST : Growth.THREADS_FIRST)
                .keepAlive(Duration.ofMillis(random.nextInt(20)))
                .timeout(timed ? Duration.ofMillis(random.nextInt(5, 100)) : null)
                .interruptOnTimeout(random.nextBoolean())
                .queueOrder(timed && Mischief.oneIn(3) ? QueueOrder.ADAPTIVE : QueueOrder.FIFO));
    if (Mischief.oneIn(4)) {
      pool.stop(Mischief.STOP_CALLBACK::strike);
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
      pool.start();
    }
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
            new Figure("losses told", lossesTold.sum(), unstarted + now.count(Outcome.ABANDONED)),
            new Figure(
                "dropped counter", (long) registry.get("dropped").counter().count(), unstarted),
            new Figure("gauges", (long) now.active() + now.queued() + now.heldCallers(), 0),
            new Figure("pending futures", pending.sum(), 0),
            new Figure("tasks run twice, or completed unrun", wronglyRun.sum(), 0))
        .filter(figure -> figure.actual() != figure.expected())
        .map(
            figure ->
                "Pool %s, %s: %d, not %d"
                    .formatted(
                        pool.profile().name(), figure.name(), figure.actual(), figure.expected()))
        .toList();
  }

  private record Figure(String name, long actual, long expected) {}
}
