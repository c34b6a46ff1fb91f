package io.github.executorguard.benchmarks.cost;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile.Growth;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.MDC;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** A base setting of a pool, and those that differ from it in one thing. */
public enum Setting {
  BASE("base", 2, 10_000),
  TIMEOUT("timeout", 2, 10_000),
  CONTEXT("context", 2, 10_000),
  // Keys overtake each other, so a sender cannot bound the backlog exactly.
  FAIR("fair", 2, 1_000_000),
  ORDERED("ordered", 2, 1_000_000),
  ADAPTIVE("adaptive growth", 2, 10_000),
  MANY_THREADS("200 threads", 200, 10_000),
  SHORT_QUEUE("queue 100", 2, 100),
  HUGE_QUEUE("queue 1,000,000", 2, 1_000_000);

  private static final Duration LONG_ENOUGH = Duration.ofMinutes(1);

  final String title;
  final int threads;
  final int queue;

  Setting(String title, int threads, int queue) {
    this.title = title;
    this.threads = threads;
    this.queue = queue;
  }

  /** Gives the current thread a context to carry, or none. */
  void prepareSender() {
    MDC.setContextMap(this == CONTEXT ? Map.of("request", "42") : Map.of());
  }

  ThreadPoolTaskExecutor open(Side side, int capacity) {
    ThreadPoolTaskExecutor pool = side == Side.OURS ? guarded(capacity) : stock(capacity);
    pool.initialize();
    return pool;
  }

  private GuardedExecutor guarded(int capacity) {
    return Contender.guarded(
        Contender.profile(threads, threads, capacity)
            .timeout(this == TIMEOUT ? LONG_ENOUGH : null)
            .fair(this == FAIR)
            .ordered(this == ORDERED)
            .growth(this == ADAPTIVE ? Growth.ADAPTIVE : Growth.QUEUE_FIRST)
            .propagateContext(this == CONTEXT));
  }

  /** Returns the same as {@link #guarded}, as the keys of a declared pool. */
  Map<String, Object> keys(int capacity) {
    Map<String, Object> keys =
        new HashMap<>(Map.of("core-size", threads, "queue-capacity", capacity));
    switch (this) {
      case TIMEOUT -> keys.put("timeout", LONG_ENOUGH.toString());
      case CONTEXT -> keys.put("propagate-context", true);
      case FAIR -> keys.put("fair", true);
      case ORDERED -> keys.put("ordered", true);
      case ADAPTIVE -> keys.put("growth", "adaptive");
      default -> {}
    }
    return keys;
  }

  boolean inStock() {
    return this != TIMEOUT && this != FAIR && this != ORDERED && this != ADAPTIVE;
  }

  /** Returns a stock pool that is yet to be initialised. */
  ThreadPoolTaskExecutor stock(int capacity) {
    ThreadPoolTaskExecutor pool = Contender.uninitialisedStock(threads, threads, capacity);
    if (this == CONTEXT) {
      ContextRegistry carried =
          new ContextRegistry().registerThreadLocalAccessor(new Slf4jThreadLocalAccessor());
      pool.setTaskDecorator(
          new ContextPropagatingTaskDecorator(
              ContextSnapshotFactory.builder().contextRegistry(carried).build()));
    }
    return pool;
  }
}
