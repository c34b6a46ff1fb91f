package io.github.executorguard.internal.lifecycle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.executorguard.internal.execution.PoolEngine;
import io.github.executorguard.internal.execution.PoolThreads;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.stats.PoolCounters;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Closes some pools together: waits until all are idle at once or one deadline passes, then counts
 * what is left as lost. The process may be killed at any moment, so it logs each pool's unfinished
 * tasks from its beginning to its end.
 */
public final class Drain {
  /** Often enough that the last line before a kill is recent. */
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(3);

  /** How long interrupted tasks and failed futures' callbacks get before beans are destroyed. */
  private static final Duration UNWIND = Duration.ofSeconds(1);

  /**
   * Only closing and tests wait for idleness, so polling is cheaper than a signal from every task.
   */
  private static final long POLL = MILLISECONDS.toNanos(1);

  private final Collection<PoolEngine> pools;
  private final CountDownLatch finished = new CountDownLatch(1);

  private Drain(Collection<PoolEngine> pools) {
    this.pools = pools;
  }

  /** Begins closing: paused pools resume, and the logging starts. */
  public static Drain begin(Collection<PoolEngine> pools) {
    Drain drain = new Drain(pools);
    for (PoolEngine pool : pools) {
      pool.dispatcher().resume();
      logUnfinished(pool);
    }
    Thread reporter = new PoolThreads().helpers("executor-guard-shutdown").newThread(drain::report);
    UserCode.runSafely("Starting the shutdown log", reporter::start);
    return drain;
  }

  /** Lets the pools work for at most this long, and closes them. */
  public void finish(Duration timeout) {
    try {
      long start = System.nanoTime();
      awaitIdle(pools, timeout);
      pools.forEach(pool -> pool.dispatcher().close());
      // A task may have arrived between the wait and the close.
      if (!awaitIdle(pools, timeout.minusNanos(System.nanoTime() - start))
          && Thread.currentThread().isInterrupted()) {
        PoolLog.warn("Interrupted while the pools were draining; they close now.");
      }
      pools.forEach(pool -> pool.dispatcher().abort());
      awaitIdle(pools, UNWIND);
      pools.forEach(PoolEngine::finishDrain);
    } finally {
      finished.countDown();
    }
  }

  /** Returns true once all the pools are idle at the same moment; false on time or interrupt. */
  public static boolean awaitIdle(Collection<PoolEngine> pools, Duration timeout) {
    long start = System.nanoTime();
    long limit = NANOSECONDS.convert(timeout);
    while (true) {
      // A task in one pool may submit to another that was just seen idle; the count shows that.
      long submitted = submitted(pools);
      if (pools.stream().allMatch(PoolEngine::isIdle) && submitted == submitted(pools)) {
        return true;
      }
      if (System.nanoTime() - start >= limit || Thread.currentThread().isInterrupted()) {
        return false;
      }
      LockSupport.parkNanos(POLL);
    }
  }

  private static long submitted(Collection<PoolEngine> pools) {
    return pools.stream().mapToLong(pool -> pool.dispatcher().counters().submitted()).sum();
  }

  private void report() {
    try {
      while (!finished.await(LOG_INTERVAL.toMillis(), MILLISECONDS)) {
        pools.stream().filter(pool -> !pool.isIdle()).forEach(Drain::logUnfinished);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void logUnfinished(PoolEngine pool) {
    PoolCounters now = pool.dispatcher().counters();
    PoolLog.info(
        "Closing pool '%s': %d unfinished (%d active, %d queued)."
            .formatted(
                pool.dispatcher().profile().name(),
                now.snapshot().unfinished(),
                now.active(),
                now.queued()));
  }
}
