package io.github.executorguard.internal.lifecycle;

import io.github.executorguard.internal.execution.PoolEngine;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.stats.PoolCounters;
import io.github.executorguard.internal.threads.PoolThreads;
import java.util.Collection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Logs each closing pool's unfinished tasks, at once and then every few seconds. The process may be
 * killed at any moment, and the last line then bounds what was lost.
 */
public final class DrainLog implements AutoCloseable {
  /** Often enough that the last line before a kill is recent. */
  private static final long INTERVAL_SECONDS = 3;

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Collection<PoolEngine> pools;

  public DrainLog(Collection<PoolEngine> pools) {
    this.pools = pools;
    pools.forEach(DrainLog::log);
    UserCode.runSafely(
        "Starting the shutdown log",
        () -> new PoolThreads().helpers("executor-guard-shutdown").newThread(this::repeat).start());
  }

  @Override
  public void close() {
    closed.countDown();
  }

  private void repeat() {
    try {
      while (!closed.await(INTERVAL_SECONDS, TimeUnit.SECONDS)) {
        pools.stream().filter(pool -> !pool.isIdle()).forEach(DrainLog::log);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void log(PoolEngine pool) {
    PoolCounters counters = pool.dispatcher().counters();
    PoolLog.info(
        "Closing pool '%s': %d unfinished (%d active, %d queued)."
            .formatted(
                pool.dispatcher().profile().name(),
                counters.snapshot().unfinished(),
                counters.active(),
                counters.queued()));
  }
}
