package io.github.executorguard.internal.boot.durable.execution;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.durable.database.OrderedTable;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Gives each key's next call its turn. A key is advanced after a call of it has committed, and
 * after an attempt of it has ended, so the later of the two sees both. Those are only for speed:
 * {@link #sweep} finds every free key, such as one left by a crash or by an instance that only
 * stores.
 */
final class KeyAdvancer {
  private static final Log LOG = LogFactory.getLog(Durable.class);

  /** Several seconds of work, in a few megabytes. Further keys are left to the sweep. */
  private static final int MAX_PENDING = 10_000;

  /** The search for free keys takes no more than a tenth of one connection's time. */
  private static final int PAUSE_PER_SEARCH = 10;

  /** An outage fails every key in every sweep. */
  private static final long WARNING_INTERVAL = MINUTES.toNanos(1);

  private final Set<String> pending = ConcurrentHashMap.newKeySet();
  private final String pool;
  private final OrderedTable table;
  private final Duration pollInterval;
  private final Runnable workIsDue;
  private final ThreadPoolExecutor executor;
  private volatile long nextWarningAt = System.nanoTime();

  KeyAdvancer(PoolWork work, OrderedTable table, Runnable workIsDue, ThreadFactory threads) {
    this.pool = work.name();
    this.table = table;
    this.pollInterval = work.settings().pollInterval();
    this.workIsDue = workIsDue;
    this.executor =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            MINUTES,
            new LinkedBlockingQueue<>(),
            threads,
            new ThreadPoolExecutor.DiscardPolicy());
  }

  /** For a caller's thread, which must not wait for a second connection. */
  void advanceSoon(String key) {
    if (pending.size() < MAX_PENDING && pending.add(key)) {
      executor.execute(() -> {
        pending.remove(key);
        advance(key);
      });
    }
  }

  void advance(String key) {
    try {
      if (!executor.isShutdown() && table.advance(key)) {
        workIsDue.run();
      }
    } catch (RuntimeException e) {
      report(e);
    }
  }

  /** Advances all free keys, and returns the milliseconds until the next sweep. */
  long sweep() {
    long searchNanos = 0;
    try {
      for (String from = ""; from != null && !executor.isShutdown(); ) {
        long start = System.nanoTime();
        OrderedTable.Page page = table.page(from);
        searchNanos += System.nanoTime() - start;
        page.free().forEach(this::advance);
        from = page.next();
      }
    } catch (RuntimeException e) {
      report(e);
    }
    return Math.max(pollInterval.toMillis(), NANOSECONDS.toMillis(PAUSE_PER_SEARCH * searchNanos));
  }

  private void report(RuntimeException failure) {
    long now = System.nanoTime();
    if (!executor.isShutdown() && now - nextWarningAt >= 0) {
      nextWarningAt = now + WARNING_INTERVAL;
      LOG.warn(
          "Pool '%s' cannot start a key's next call, and will keep trying.".formatted(pool),
          failure);
    }
  }

  void stop() {
    executor.shutdown();
  }
}
