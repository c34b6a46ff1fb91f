package io.github.executorguard;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * A pool's meters. Counters and gauges read the pool's own fields when they are scraped, without
 * its lock, and cost a task nothing.
 */
final class PoolMeters {
  private static final String PREFIX = "executor.guard.";
  private static final double NANOS_PER_SECOND = 1e9;

  private final Dispatcher dispatcher;
  private final Ledger ledger;
  private final HeldCallers callers;
  private final Timings timings;
  private final String pool;
  private final Tags tags;

  private final List<MeterRegistry> registries = new ArrayList<>();
  private final List<Counter> droppedCounters = new ArrayList<>();
  private long droppedReported;

  PoolMeters(Dispatcher dispatcher, HeldCallers callers, Timings timings) {
    this.dispatcher = dispatcher;
    this.ledger = dispatcher.ledger;
    this.callers = callers;
    this.timings = timings;
    this.pool = dispatcher.profile().name();
    this.tags = Tags.of("name", pool);
  }

  void bindTo(MeterRegistry registry) {
    synchronized (registries) {
      if (registries.contains(registry)) {
        return;
      }
      registries.add(registry);
    }
    removePredecessor(registry);
    bindCounters(registry);
    bindGauges(registry);
    bindDroppedCounter(registry);
    timings.add(
        new Timings.Sink(
            timer(registry, "wait", "Time from a task's submission to its start"),
            timer(registry, "run", "Time that tasks ran"),
            (task, usage) ->
                counter(
                        "thread.time",
                        "Worker time by task",
                        m -> usage.nanos.sum() / NANOS_PER_SECOND)
                    .tag("task", task)
                    .baseUnit("seconds")
                    .register(registry)));
  }

  /** A registry keeps the first meter of a name, which would go on reading a replaced pool. */
  private void removePredecessor(MeterRegistry registry) {
    if (registry.find(PREFIX + "submitted").tags(tags).meter() != null) {
      for (Meter meter : registry.getMeters()) {
        Meter.Id id = meter.getId();
        if (id.getName().startsWith(PREFIX)
            && pool.equals(id.getTag("name"))
            && (meter instanceof Gauge || meter instanceof FunctionCounter)) {
          registry.remove(meter);
        }
      }
    }
  }

  private void bindCounters(MeterRegistry registry) {
    counter("submitted", "Tasks offered to the pool", m -> m.ledger.submitted()).register(registry);
    for (Fate fate : Counts.FATES) {
      counter("tasks", "Tasks by outcome", m -> m.ledger.of(fate))
          .tags("outcome", Text.of(fate.outcome), "reason", Text.of(fate.reason))
          .register(registry);
    }
    counter("saturated", "Submissions that found the pool full", m -> m.ledger.saturated())
        .tag("policy", Text.of(dispatcher.profile().rejection()))
        .register(registry);
    counter(
            "caller.time",
            "Time that callers were held",
            m -> m.callers.heldNanos() / NANOS_PER_SECOND)
        .baseUnit("seconds")
        .register(registry);
  }

  private void bindGauges(MeterRegistry registry) {
    gauge(registry, "pool.size", "Workers", m -> m.ledger.threads());
    gauge(registry, "active", "Workers that are running a task", m -> m.ledger.active());
    gauge(registry, "queue.size", "Tasks that wait for a busy worker", m -> m.ledger.queued());
    gauge(
        registry,
        "queue.capacity",
        "Tasks that may wait",
        m -> m.dispatcher.profile().queueCapacity());
    gauge(registry, "held.callers", "Caller threads that the pool holds", m -> m.callers.held());
  }

  /** This one is a plain counter, so that it can take over a name that the application had. */
  private void bindDroppedCounter(MeterRegistry registry) {
    String name = dispatcher.profile().droppedCounter();
    if (name != null) {
      Counter counter =
          Counter.builder(name)
              .description("Tasks that the pool refused or never started")
              .tags(tags)
              .register(registry);
      synchronized (droppedCounters) {
        counter.increment((double) droppedReported);
        droppedCounters.add(counter);
      }
      updateDroppedCounter();
    }
  }

  void updateDroppedCounter() {
    if (dispatcher.profile().droppedCounter() != null) {
      synchronized (droppedCounters) {
        long more = ledger.neverStarted() - droppedReported;
        droppedReported += more;
        for (Counter counter : droppedCounters) {
          Logs.contain("A counter", () -> counter.increment((double) more));
        }
      }
    }
  }

  private FunctionCounter.Builder<PoolMeters> counter(
      String name, String description, ToDoubleFunction<PoolMeters> value) {
    return FunctionCounter.builder(PREFIX + name, this, value).description(description).tags(tags);
  }

  private void gauge(
      MeterRegistry registry, String name, String description, ToDoubleFunction<PoolMeters> value) {
    Gauge.builder(PREFIX + name, this, value)
        .description(description)
        .tags(tags)
        .strongReference(true)
        .register(registry);
  }

  private Timer timer(MeterRegistry registry, String name, String description) {
    return Timer.builder(PREFIX + name).description(description).tags(tags).register(registry);
  }
}
