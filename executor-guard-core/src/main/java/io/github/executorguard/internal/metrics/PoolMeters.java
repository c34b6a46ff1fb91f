package io.github.executorguard.internal.metrics;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.HeldCallers;
import io.github.executorguard.internal.dispatch.PoolStatus;
import io.github.executorguard.internal.dispatch.RunningTasks;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import io.github.executorguard.internal.stats.RunSample;
import io.github.executorguard.internal.text.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;

/**
 * A pool's meters. Counters and gauges read the pool's own fields when they are scraped, without
 * its lock, and cost a task nothing.
 */
public final class PoolMeters {
  private static final String PREFIX = "executor.guard.";
  private static final double NANOS_PER_SECOND = 1e9;

  private final RunningTasks running;
  private final PoolStatus status;
  private final PoolCounters counters;
  private final HeldCallers callers;
  private final TaskTimings timings;
  private final String pool;
  private final Tags tags;
  private final AtomicLong skippedListenerCalls = new AtomicLong();

  @GuardedBy("itself")
  private final List<MeterRegistry> registries = new ArrayList<>();

  @GuardedBy("itself")
  private final List<Counter> droppedCounters = new ArrayList<>();

  @GuardedBy("droppedCounters")
  private long droppedReported;

  public PoolMeters(Dispatcher dispatcher, HeldCallers callers, TaskTimings timings) {
    this.running = dispatcher.running();
    this.status = dispatcher.status();
    this.counters = dispatcher.counters();
    this.callers = callers;
    this.timings = timings;
    this.pool = status.profile().name();
    this.tags = Tags.of("name", pool);
  }

  public void bindTo(MeterRegistry registry) {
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
        new TaskTimings.RegistryMeters(
            timer(registry, "wait", "Time from a task's submission to its start"),
            timer(registry, "run", "Time that tasks ran"),
            (task, usage) ->
                counter(
                        "thread.time",
                        "Worker time by task",
                        m -> m.running.totalOf(usage).nanos() / NANOS_PER_SECOND)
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
    counter("submitted", "Tasks offered to the pool", m -> m.counters.submitted())
        .register(registry);
    for (OutcomeReason outcome : OutcomeReason.ALL) {
      counter("tasks", "Tasks by outcome", m -> m.counters.of(outcome))
          .tags("outcome", Text.of(outcome.outcome()), "reason", Text.of(outcome.reason()))
          .register(registry);
    }
    bindSaturated(registry);
    counter(
            "listener.skipped",
            "Losses that the listeners were not told of",
            m -> m.skippedListenerCalls.get())
        .register(registry);
    counter(
            "caller.time",
            "Time that callers were held",
            m -> m.callers.heldNanos() / NANOS_PER_SECOND)
        .baseUnit("seconds")
        .register(registry);
  }

  private void bindSaturated(MeterRegistry registry) {
    counter("saturated", "Submissions that found the pool full", m -> m.counters.saturated())
        .tag("policy", Text.of(status.profile().rejection()))
        .register(registry);
  }

  /** Replaces the meter that has the rejection policy as a tag. */
  public void onPolicyChange() {
    synchronized (registries) {
      for (MeterRegistry registry : registries) {
        registry.find(PREFIX + "saturated").tags(tags).meters().forEach(registry::remove);
        bindSaturated(registry);
      }
    }
  }

  public AtomicLong skippedListenerCalls() {
    return skippedListenerCalls;
  }

  private void bindGauges(MeterRegistry registry) {
    gauge(registry, "pool.size", "Workers", m -> m.counters.threads());
    gauge(registry, "active", "Workers that are running a task", m -> m.counters.active());
    gauge(registry, "limit", "Tasks that may run at once", m -> m.status.limit());
    gauge(registry, "queue.size", "Tasks that wait for a busy worker", m -> m.counters.queued());
    gauge(
        registry, "queue.capacity", "Tasks that may wait", m -> m.status.profile().queueCapacity());
    gauge(registry, "held.callers", "Caller threads that the pool holds", m -> m.callers.held());
    TimeGauge.builder(
            PREFIX + "running.oldest.age", this, TimeUnit.NANOSECONDS, PoolMeters::oldestAge)
        .description("How long the longest-running task has run")
        .tags(tags)
        .strongReference(true)
        .register(registry);
  }

  private double oldestAge() {
    return running.sample().stream()
        .filter(run -> !run.mayBeLoop())
        .mapToDouble(RunSample::nanos)
        .max()
        .orElse(0);
  }

  /** This one is a plain counter, so that it can take over a name that the application had. */
  private void bindDroppedCounter(MeterRegistry registry) {
    String name = status.profile().droppedCounter();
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

  public void updateDroppedCounter() {
    if (status.profile().droppedCounter() != null) {
      synchronized (droppedCounters) {
        long more = counters.neverStarted() - droppedReported;
        droppedReported += more;
        for (Counter counter : droppedCounters) {
          UserCode.runSafely("A counter", () -> counter.increment((double) more));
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
