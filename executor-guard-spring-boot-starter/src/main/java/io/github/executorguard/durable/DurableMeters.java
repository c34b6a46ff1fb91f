package io.github.executorguard.durable;

import io.github.executorguard.durable.WorkTable.Census;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** One pool's durable meters. A scrape reads the last census and never the database. */
final class DurableMeters {
  private static final String PREFIX = "executor.guard.durable.";

  private final Tags tags;
  private final LongAdder retries = new LongAdder();
  private volatile Census census = new Census(0, 0, null, 0);
  private volatile boolean bound;

  DurableMeters(String pool) {
    tags = Tags.of("name", pool);
  }

  void retried() {
    retries.increment();
  }

  /** Takes a census if anything reads the meters, and returns the nanoseconds that it cost. */
  long refresh(Supplier<Census> source) {
    if (bound) {
      census = source.get();
    }
    return census.scanNanos();
  }

  void bindTo(MeterRegistry registry) {
    bound = true;
    Gauge.builder(PREFIX + "backlog", this, m -> (double) m.census.backlog())
        .description("Stored calls that are waiting or running, on all instances")
        .tags(tags)
        .register(registry);
    Gauge.builder(PREFIX + "dead", this, m -> (double) m.census.dead())
        .description("Stored calls that have used up their attempts")
        .tags(tags)
        .register(registry);
    TimeGauge.builder(PREFIX + "oldest.age", this, TimeUnit.MILLISECONDS, DurableMeters::ageMillis)
        .description("Time since the oldest call in the backlog was made")
        .tags(tags)
        .register(registry);
    FunctionCounter.builder(PREFIX + "retries", retries, LongAdder::doubleValue)
        .description("Calls that this instance put back after a failure or a crash")
        .tags(tags)
        .register(registry);
  }

  private double ageMillis() {
    Instant oldest = census.oldest();
    return oldest == null
        ? 0
        : (double) Math.max(0, Duration.between(oldest, Instant.now()).toMillis());
  }
}
