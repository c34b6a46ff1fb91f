package io.github.executorguard.durable;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Gets a table's hot statements planned afresh when they turn slow. The table is usually near
 * empty, so PostgreSQL caches plans that scan all of it, and would keep them through a flood until
 * autovacuum came by. Plans are cached by statement text, so a changed comment brings new ones.
 */
final class Replanner {
  private static final long SLOW = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long LEAST_INTERVAL = TimeUnit.SECONDS.toNanos(1);

  private final LongSupplier clock;
  private volatile String comment = "";
  private long changedAt;
  private long generation;

  Replanner(LongSupplier clock) {
    this.clock = clock;
    this.changedAt = clock.getAsLong() - LEAST_INTERVAL;
  }

  /** What to put in each hot statement's text. */
  String comment() {
    return comment;
  }

  <T> T watch(Supplier<T> statement) {
    long start = clock.getAsLong();
    T result = statement.get();
    long end = clock.getAsLong();
    if (end - start > SLOW) {
      change(end);
    }
    return result;
  }

  private synchronized void change(long now) {
    if (now - changedAt >= LEAST_INTERVAL) {
      changedAt = now;
      comment = " /* plan " + ++generation + " */ ";
    }
  }
}
