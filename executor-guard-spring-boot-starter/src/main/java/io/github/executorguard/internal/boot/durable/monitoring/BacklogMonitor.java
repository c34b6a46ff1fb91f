package io.github.executorguard.internal.boot.durable.monitoring;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.durable.database.CallTable;
import io.github.executorguard.internal.boot.durable.database.CallTable.TableCounts;
import io.github.executorguard.internal.boot.durable.database.OrderedTable;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One pool's durable meters and figures. A reader sees the latest count, and never the database.
 */
public final class BacklogMonitor {
  private static final Log LOG = LogFactory.getLog(Durable.class);
  private static final String PREFIX = "executor.guard.durable.";
  private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(5);

  /** Counting takes no more than a hundredth of one connection's time. */
  private static final int PAUSE_PER_SCAN = 100;

  /** As long as a pool's other recent figures cover. */
  private static final long TREND_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Scanning this many rows for each call would cost more than the call. */
  private static final int LARGE_TABLE = 1_000;

  private record CountSample(long nanos, TableCounts counts, long stored) {}

  private final List<MeterRegistry> registries = new CopyOnWriteArrayList<>();
  private final LongAdder stored = new LongAdder();
  private final LongAdder storeFailures = new LongAdder();
  private final LongAdder retries = new LongAdder();
  private final Tags tags;
  private final CallTable table;
  private final long intervalMillis;

  /** Oldest first. Only one thread at a time writes it. */
  private volatile List<CountSample> samples = List.of();

  private volatile TableCounts latest = new TableCounts(0, 0, 0, null, null, null, 0);
  private volatile boolean unreadable;

  public BacklogMonitor(String pool, CallTable table, Duration pollInterval) {
    this.tags = Tags.of("name", pool);
    this.table = table;
    this.intervalMillis = Math.min(pollInterval.toMillis(), LONGEST_INTERVAL.toMillis());
  }

  public void stored() {
    stored.increment();
  }

  public void storeFailed() {
    storeFailures.increment();
    registries.forEach(this::registerStoreFailures);
  }

  public void retried() {
    retries.increment();
  }

  public boolean tableIsLarge() {
    return latest.backlog() + latest.dead() > LARGE_TABLE;
  }

  /** Counts the table, and returns the milliseconds until the next count. */
  public long refresh() {
    try {
      latest = table.count();
    } catch (RuntimeException e) {
      unreadable = true;
      LOG.debug("The meters of table %s keep their last values.".formatted(table.name), e);
      return intervalMillis;
    }
    unreadable = false;
    long now = System.nanoTime();
    List<CountSample> recent = new ArrayList<>(samples);
    recent.add(new CountSample(now, latest, stored.sum()));
    while (recent.size() > 2 && now - recent.get(1).nanos() >= TREND_NANOS) {
      recent.remove(0);
    }
    samples = recent;
    return Math.max(intervalMillis, NANOSECONDS.toMillis(PAUSE_PER_SCAN * latest.scanNanos()));
  }

  public BacklogFigures figures() {
    List<CountSample> recent = samples;
    if (recent.isEmpty()) {
      return new BacklogFigures(
          stored.sum(), storeFailures.sum(), 0, 0, 0, 0, 0, 0, 0, 0, unreadable, null);
    }
    CountSample first = recent.getFirst();
    CountSample last = recent.getLast();
    TableCounts counts = last.counts();
    double seconds = Math.max(1, (double) (last.nanos() - first.nanos()) / 1e9);
    double countAge = (double) (System.nanoTime() - last.nanos()) / 1e9;
    return new BacklogFigures(
        stored.sum(),
        storeFailures.sum(),
        (double) (last.stored() - first.stored()) / seconds,
        counts.backlog(),
        counts.waiting(),
        (double) (counts.waiting() - first.counts().waiting()) / seconds,
        Math.max(0, secondsSince(counts.waitingSince()) - countAge),
        secondsSince(counts.oldest()),
        counts.dead(),
        Math.max(0, counts.dead() - first.counts().dead()),
        unreadable,
        figuresOf(counts.ordered(), countAge));
  }

  private static BacklogFigures.@Nullable OrderedFigures figuresOf(
      OrderedTable.@Nullable Counts counts, double countAge) {
    return counts == null
        ? null
        : new BacklogFigures.OrderedFigures(
            counts.behind(),
            counts.behindDead(),
            counts.largest().key(),
            counts.largest().calls(),
            Math.max(0, secondsSince(counts.largest().since()) - countAge));
  }

  private static double secondsSince(@Nullable Instant time) {
    return time == null
        ? 0
        : Math.max(0, (double) Duration.between(time, Instant.now()).toMillis() / 1e3);
  }

  public void bindTo(MeterRegistry registry) {
    registries.add(registry);
    Gauge.builder(PREFIX + "backlog", this, m -> (double) m.latest.backlog())
        .description("Stored calls that are waiting or running, on all instances")
        .tags(tags)
        .register(registry);
    Gauge.builder(PREFIX + "dead", this, m -> (double) m.latest.dead())
        .description("Stored calls that have used up their attempts")
        .tags(tags)
        .register(registry);
    TimeGauge.builder(
            PREFIX + "oldest.age", this, TimeUnit.SECONDS, m -> secondsSince(m.latest.oldest()))
        .description("Time since the oldest call in the backlog was made")
        .tags(tags)
        .register(registry);
    FunctionCounter.builder(PREFIX + "retries", retries, LongAdder::doubleValue)
        .description("Calls that this instance put back after a failure or a crash")
        .tags(tags)
        .register(registry);
    registerStoreFailures(registry);
  }

  /** This counter appears with the first failure. */
  private void registerStoreFailures(MeterRegistry registry) {
    String name = PREFIX + "store.failures";
    if (storeFailures.sum() > 0 && registry.find(name).tags(tags).meter() == null) {
      FunctionCounter.builder(name, storeFailures, LongAdder::doubleValue)
          .description("Calls that this instance could not store")
          .tags(tags)
          .register(registry);
    }
  }
}
