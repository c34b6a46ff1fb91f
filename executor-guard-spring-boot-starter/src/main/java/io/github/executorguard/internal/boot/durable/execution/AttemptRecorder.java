package io.github.executorguard.internal.boot.durable.execution;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.durable.database.CallTable;
import io.github.executorguard.internal.boot.durable.database.ClaimedRow;
import io.github.executorguard.internal.boot.durable.declaration.CallSchedule;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Writes what became of a row that was not removed. A write that the database does not take is
 * tried again, so that an outage strands no row. If the instance stops first, the missing
 * heartbeats free the row.
 */
final class AttemptRecorder {
  private static final Log LOG = LogFactory.getLog(Durable.class);
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

  private final String pool;
  private final Runnable onRetry;
  private final CountDownLatch stopped;
  private final AtomicBoolean failing = new AtomicBoolean();

  AttemptRecorder(String pool, Runnable onRetry, CountDownLatch stopped) {
    this.pool = pool;
    this.onRetry = onRetry;
    this.stopped = stopped;
  }

  /** Lets a row go without using up an attempt. */
  void handBack(ClaimedRow row, Instant due) {
    write(row, () -> row.release(due));
  }

  void failed(Attempt attempt, Throwable cause) {
    ClaimedRow row = attempt.row;
    CallSchedule schedule = attempt.runner.schedule();
    int failures = row.execution.consecutiveFailures + 1;
    boolean dead = failures >= schedule.maxAttempts();
    Instant next = dead ? CallTable.NEVER : Instant.now().plus(schedule.delayAfter(failures));
    String error = Failures.describe(cause);
    if (!write(row, () -> noteError(row, error) && attempt.reschedule(next))) {
      return;
    }
    String failed =
        "Durable call %s in pool '%s' failed attempt %d of %d"
            .formatted(row, pool, failures, schedule.maxAttempts());
    if (dead) {
      LOG.error(failed + " and is kept as dead: " + error, cause);
    } else {
      onRetry.run();
      LOG.warn(failed + " and is due again at " + next + ": " + error, failures > 1 ? null : cause);
    }
  }

  void killedItsInstances(ClaimedRow row) {
    String error = "Instances kept stopping while they ran it.";
    if (write(row, () -> noteError(row, error) && row.release(CallTable.NEVER))) {
      LOG.error("Durable call %s in pool '%s' is kept as dead: %s".formatted(row, pool, error));
    }
  }

  /** A text that cannot be stored must not keep the failure from being counted. */
  private static boolean noteError(ClaimedRow row, String error) {
    try {
      return row.noteError(error);
    } catch (RuntimeException e) {
      if (Failures.isOutage(e)) {
        throw e;
      }
      return true;
    }
  }

  /** Returns whether the statement was made, on a row that was still held. */
  @CanIgnoreReturnValue
  private boolean write(ClaimedRow row, BooleanSupplier statement) {
    try {
      do {
        try {
          boolean held = statement.getAsBoolean();
          if (failing.compareAndSet(true, false)) {
            LOG.info("Pool '%s' can update its rows again.".formatted(pool));
          }
          return held;
        } catch (RuntimeException e) {
          if (failing.compareAndSet(false, true)) {
            LOG.warn("Pool '%s' cannot update its rows, and will keep trying.".formatted(pool), e);
          }
        }
      } while (!stopped.await(RETRY_PAUSE.toNanos(), NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    LOG.warn("Durable call %s will run again once its heartbeats are missed.".formatted(row));
    return false;
  }
}
