package io.github.executorguard.internal.boot.durable.execution;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * db-scheduler's executor. Its threads run no method: each hands one claimed row to the pool and
 * waits for the outcome, since db-scheduler sends a row's heartbeats for as long as its handler is
 * running. Rows that are claimed ahead wait in this queue and not in the pool's, where their
 * timeouts would run and other tasks would be crowded out.
 */
final class ClaimExecutor extends ThreadPoolExecutor {
  private final ClaimLimiter limiter;

  ClaimExecutor(ClaimLimiter limiter, ThreadFactory threads) {
    // A row that comes after the shutdown is handed back by the thread that brings it.
    super(
        1,
        Integer.MAX_VALUE,
        1,
        TimeUnit.MINUTES,
        new LinkedBlockingQueue<>(),
        threads,
        (row, executor) -> row.run());
    this.limiter = limiter;
    allowCoreThreadTimeOut(true);
  }

  /** Has one thread more than attempts, which hands back the rows that wait for too long. */
  void resize(int attempts) {
    if (attempts + 1 != getCorePoolSize()) {
      setCorePoolSize(attempts + 1);
    }
    if (!getQueue().isEmpty()) {
      prestartCoreThread(); // in case an OutOfMemoryError has ended one
    }
  }

  @Override
  public void execute(Runnable row) {
    limiter.claimed();
    runHeld(row);
  }

  /** Goes on with a row outside its handler, and so without heartbeats. */
  void continueWithoutHeartbeats(Runnable rest) {
    limiter.stillHeld();
    runHeld(rest);
  }

  private void runHeld(Runnable row) {
    try {
      super.execute(() -> {
        try {
          row.run();
        } finally {
          limiter.letGo();
        }
      });
    } catch (OutOfMemoryError e) {
      limiter.letGo();
      throw e;
    }
  }
}
