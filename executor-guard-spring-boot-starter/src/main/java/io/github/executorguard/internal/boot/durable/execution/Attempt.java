package io.github.executorguard.internal.boot.durable.execution;

import com.github.kagkarlsson.scheduler.exceptions.ExecutionException;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.ExecutionOperations;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.PoolTimeoutException;
import io.github.executorguard.internal.boot.durable.database.ClaimedRow;
import io.github.executorguard.internal.boot.durable.database.ConnectionBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.util.ReflectionUtils;

/**
 * One task in the pool. The worker runs it, and a {@link ClaimExecutor} thread waits for its
 * outcome, which a timeout or the shutdown can decide while it still runs. Once it has an outcome
 * it can no longer remove its row, and so cannot commit.
 */
final class Attempt {
  /** The attempt was rolled back because it no longer had the right to commit. */
  static final class ClaimLostException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    ClaimLostException(ClaimedRow row) {
      super("Durable call " + row + " was rolled back: this instance no longer holds it.");
    }
  }

  final ClaimedRow row;
  final MethodRunner runner;

  /** The key that the row holds, or null if it was stored without one. */
  final @Nullable String key;

  final boolean holdsConnection;

  /** Whether instances keep dying while they hold this row, so that it may be the cause. */
  final boolean suspect;

  /** Completes once the row is removed, and so locked, or once the attempt has an outcome. */
  final CompletableFuture<@Nullable Void> rowLockedOrDone = new CompletableFuture<>();

  /** Completes once the attempt has an outcome and is not running, with the nanoseconds it ran. */
  final CompletableFuture<Long> offThread = new CompletableFuture<>();

  private final ExecutionOperations<byte[]> operations;
  private volatile boolean began;
  private volatile boolean hasOutcome;
  private volatile boolean missedRow;
  private volatile @Nullable Thread worker;
  private volatile @Nullable Throwable thrown;
  private volatile long runNanos;

  Attempt(
      ClaimedRow row,
      ExecutionOperations<byte[]> operations,
      MethodRunner runner,
      @Nullable String key,
      boolean suspect) {
    this.row = row;
    this.operations = operations;
    this.runner = runner;
    this.key = key;
    this.suspect = suspect;
    this.holdsConnection = runner.transaction().holdsConnection();
  }

  /** Runs on the pool. A claim that is older than {@code trustedFor} is checked first. */
  @Nullable Void run(ConnectionBudget connections, Duration trustedFor) throws Exception {
    worker = Thread.currentThread();
    long start = System.nanoTime();
    try {
      if (holdsConnection) {
        connections.acquire();
      }
      try {
        confirmClaim(trustedFor);
        runner.transaction().run(this::invoke, this::removeRow);
      } finally {
        if (holdsConnection) {
          connections.release();
        }
      }
      return null;
    } catch (Throwable e) {
      Throwable failure =
          e instanceof MethodRunner.CheckedFailure checked
                  && checked.getCause() instanceof Exception cause
              ? cause
              : e;
      thrown = failure;
      ReflectionUtils.rethrowException(failure);
      throw e;
    } finally {
      runNanos = began ? Math.max(1, System.nanoTime() - start) : 0;
      worker = null;
      completeIfOffThread();
    }
  }

  private void confirmClaim(Duration trustedFor) {
    boolean old = row.execution.lastHeartbeat.plus(trustedFor).isBefore(Instant.now());
    // A suspect's attempt is counted before it starts, in case this instance does not live to.
    int failures = row.execution.consecutiveFailures + (suspect ? 1 : 0);
    if (hasOutcome || ((old || suspect) && !row.renew(failures))) {
      throw new ClaimLostException(row);
    }
  }

  private void invoke() {
    if (hasOutcome) {
      throw new ClaimLostException(row);
    }
    began = true;
    runner.invoke(row);
  }

  private void removeRow() {
    if (hasOutcome) {
      throw new ClaimLostException(row);
    }
    try {
      operations.remove();
    } catch (ExecutionException noSuchVersion) {
      missedRow = true;
      throw new ClaimLostException(row);
    }
    rowLockedOrDone.complete(null);
  }

  /** Whether the removal found no such row on the attempt's connection. */
  boolean missedItsRow() {
    return missedRow;
  }

  /** Gives the row its next due time, and one more failure. Returns whether it was still held. */
  boolean reschedule(Instant due) {
    Instant now = Instant.now();
    try {
      operations.reschedule(ExecutionComplete.failure(row.execution, now, now, null), due);
      return true;
    } catch (ExecutionException noSuchVersion) {
      return false;
    }
  }

  void outcomeIsKnown() {
    hasOutcome = true;
    rowLockedOrDone.complete(null);
    completeIfOffThread();
  }

  private void completeIfOffThread() {
    if (hasOutcome && worker == null) {
      offThread.complete(runNanos);
    }
  }

  /**
   * The future wraps or unwraps what the attempt threw, and may hold the pool's verdict instead.
   */
  Throwable realCause(Throwable ofFuture) {
    Throwable own = thrown;
    boolean verdict =
        ofFuture instanceof PoolRejectedException || ofFuture instanceof PoolTimeoutException;
    return own == null || (verdict && Failures.causes(own).noneMatch(ofFuture::equals))
        ? ofFuture
        : own;
  }

  /** Whether a failure is the call's own. The pool's refusal and an outage before it are not. */
  boolean usesAttempt(Throwable failure) {
    if (failure.equals(thrown)) {
      return !(failure instanceof ClaimLostException)
          && (began || !(Failures.isOutage(failure) || failure instanceof InterruptedException));
    }
    return began && failure instanceof PoolTimeoutException;
  }

  /** Whether the method is the one that is shutting the application down. */
  boolean isEndingTheApplication() {
    Thread thread = worker;
    return thread != null
        && Stream.of(thread.getStackTrace())
            .map(frame -> frame.getClassName() + "." + frame.getMethodName())
            .anyMatch(frame ->
                frame.equals("java.lang.Runtime.exit")
                    || frame.equals(AbstractApplicationContext.class.getName() + ".close"));
  }
}
