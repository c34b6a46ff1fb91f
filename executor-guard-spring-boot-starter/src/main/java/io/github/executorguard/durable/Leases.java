package io.github.executorguard.durable;

import com.github.kagkarlsson.scheduler.task.Execution;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.CannotCreateTransactionException;

/**
 * The rows that this instance holds in one table. It keeps their heartbeats going and writes how
 * each claim ended. An ending that the database does not take is kept and tried again, so that an
 * outage strands no row; if the instance dies first, the missing heartbeats free the row.
 */
final class Leases {
  private static final Log LOG = LogFactory.getLog(Durable.class);

  private final Set<Claim> held = ConcurrentHashMap.newKeySet();
  private final String pool;
  private final WorkTable table;
  private final RetryPolicy retries;
  private final long heartbeatNanos;
  private final Executor writer;
  private final Runnable onRetry;
  private volatile Runnable onRelease = () -> {};
  private volatile boolean failing;

  Leases(
      String pool,
      WorkTable table,
      RetryPolicy retries,
      Duration heartbeat,
      Executor writer,
      Runnable onRetry) {
    this.pool = pool;
    this.table = table;
    this.retries = retries;
    this.heartbeatNanos = heartbeat.toNanos();
    this.writer = writer;
    this.onRetry = onRetry;
  }

  void onRelease(Runnable listener) {
    onRelease = listener;
  }

  int size() {
    return held.size();
  }

  /** Takes a claim on. Returns false if crashes have used up its attempts, and it is now dead. */
  boolean hold(Claim claim) {
    held.add(claim);
    int failures = claim.row.consecutiveFailures;
    if (claim.suspect && retries.isExhausted(failures)) {
      String error = "Instances kept stopping while they ran it.";
      end(claim, () -> recordFailure(claim, failures, error, null));
      return false;
    }
    return true;
  }

  /** Lets go of a row that was claimed and is not to be run here. */
  void decline(Execution row) {
    Claim claim = new Claim(row, false);
    held.add(claim);
    handBack(claim);
  }

  /** The attempt has committed, and the row is gone. */
  void completed(Claim claim) {
    held.remove(claim);
  }

  /** Lets a row go without using up an attempt. */
  void handBack(Claim claim) {
    end(claim, () -> table.handBack(claim.row));
  }

  void failed(Claim claim, Throwable cause) {
    int failures = claim.row.consecutiveFailures + 1;
    end(claim, () -> recordFailure(claim, failures, Failures.describe(cause), cause));
  }

  private void end(Claim claim, BooleanSupplier statement) {
    if (claim.end(statement)) {
      writer.execute(() -> tend(claim));
    }
  }

  private boolean recordFailure(
      Claim claim, int failures, String error, @Nullable Throwable cause) {
    boolean dead = retries.isExhausted(failures);
    Instant next = dead ? WorkTable.NEVER : Instant.now().plus(retries.delayAfter(failures));
    if (!table.fail(claim.row, failures, error, next)) {
      return false;
    }
    String failed =
        "Durable call %s in pool '%s' failed attempt %d of %d"
            .formatted(claim, pool, failures, retries.maxAttempts());
    if (dead) {
      LOG.error(failed + " and is kept as dead: " + error, cause);
    } else {
      onRetry.run();
      LOG.warn(failed + " and is due again at " + next + ": " + error, failures > 1 ? null : cause);
    }
    return true;
  }

  /** Whether a claim is still ours, asking the database only if its heartbeats have lapsed. */
  boolean isStillHeld(Claim claim) {
    if (System.nanoTime() - claim.confirmedAt > 2 * heartbeatNanos) {
      tend(claim);
    }
    return !claim.hasEnded();
  }

  /** Sends the heartbeats that are due, and the endings that are still unwritten. */
  void tendAll() {
    for (Claim claim : held) {
      if (!tend(claim)) {
        return;
      }
    }
  }

  /** Lets go of everything. An attempt that is still running can then no longer commit. */
  void releaseAll() {
    held.forEach(claim -> claim.end(() -> table.handBack(claim.row)));
    tendAll();
  }

  /** Returns false if the database is out of reach, so that the next claim would fare the same. */
  private boolean tend(Claim claim) {
    if (!claim.rowLock.tryLock()) {
      return true;
    }
    boolean released = false;
    try {
      released = held.contains(claim) && !write(claim) && held.remove(claim);
      return true;
    } catch (RuntimeException e) {
      if (!failing) {
        failing = true;
        LOG.warn("Pool '%s' cannot update its rows, and will keep trying.".formatted(pool), e);
      }
      return !(e instanceof CannotCreateTransactionException);
    } finally {
      claim.rowLock.unlock();
      if (released) {
        onRelease.run();
      }
    }
  }

  /** Makes the write that a claim is due, if any. Returns whether the row is still held. */
  private boolean write(Claim claim) {
    BooleanSupplier ending = claim.ending();
    long now = System.nanoTime();
    if (ending == null && now - claim.confirmedAt < heartbeatNanos / 2) {
      return true;
    }
    boolean ours = ending != null ? ending.getAsBoolean() : table.heartbeat(claim.row);
    if (failing) {
      failing = false;
      LOG.info("Pool '%s' can update its rows again.".formatted(pool));
    }
    if (ours && ending == null) {
      claim.confirmedAt = now;
      return true;
    }
    claim.end(() -> false);
    return false;
  }
}
