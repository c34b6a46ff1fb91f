package io.github.executorguard.internal.boot.durable.execution;

import com.github.kagkarlsson.scheduler.task.Execution;
import com.github.kagkarlsson.scheduler.task.ExecutionOperations;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.durable.database.CallTable;
import io.github.executorguard.internal.boot.durable.database.ClaimedRow;
import io.github.executorguard.internal.execution.TaskSubmitter;
import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Takes one claimed row through its attempt on the pool, on a {@link ClaimExecutor} thread. */
final class AttemptHandler {
  private static final Log LOG = LogFactory.getLog(Durable.class);

  /** Any row may be caught in one crash, or two. */
  private static final int CRASHES_TO_SUSPECT = 2;

  /** Ten times as long as a row that is claimed ahead is expected to wait. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

  /** Short beside a retry's delay, and long enough to cost nothing. */
  private static final long LOCK_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private static final String WRONG_TABLE =
      "The attempt's connection led to another table than the one that is polled. Clear the lookup"
          + " key of a routing DataSource, or the schema, that a task on this pool has left set.";

  private final Map<Attempt, Future<?>> inPool = new ConcurrentHashMap<>();
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final TaskSubmitter pool;
  private final CallTable table;
  private final Duration heartbeat;
  private final ClaimLimiter limiter;
  private final ClaimExecutor executor;
  private final AttemptRecorder recorder;
  private final Consumer<String> advanceKey;

  AttemptHandler(
      PoolWork work, ClaimLimiter limiter, ClaimExecutor executor, Consumer<String> advanceKey) {
    this.pool = ThreadPoolExecutorView.engineOf(work.pool()).submitter();
    this.table = work.table();
    this.heartbeat = work.settings().heartbeat();
    this.limiter = limiter;
    this.executor = executor;
    this.advanceKey = advanceKey;
    this.recorder = new AttemptRecorder(work.name(), work.monitor()::retried, stopped);
  }

  void handle(MethodRunner runner, Execution execution, ExecutionOperations<byte[]> operations) {
    ClaimedRow row = new ClaimedRow(table, execution);
    Attempt attempt;
    try {
      String key = table.keyOf(execution.getId());
      attempt = new Attempt(row, operations, runner, key, row.crashes() >= CRASHES_TO_SUSPECT);
      if (attempt.suspect && execution.consecutiveFailures >= runner.schedule().maxAttempts()) {
        recorder.killedItsInstances(row);
        return;
      }
      // Rows that are queued behind this one get no heartbeats meanwhile.
      Duration wait = Collections.min(List.of(LONGEST_WAIT, heartbeat));
      if (!limiter.awaitTurn(attempt, execution.lastHeartbeat.plus(wait))) {
        // A suspect gives up its place, or it would be claimed again ahead of rows that can run.
        recorder.handBack(row, attempt.suspect ? Instant.now() : execution.executionTime);
        return;
      }
    } catch (InterruptedException | RuntimeException e) {
      couldNotStart(row, e);
      return;
    }
    CompletableFuture<@Nullable Throwable> failure = submit(attempt);
    if (runner.transaction().locksRow()) {
      // A heartbeat would wait for that lock, and hold up those of all other rows.
      attempt.rowLockedOrDone.join();
      executor.continueWithoutHeartbeats(() -> finish(attempt, failure.join()));
    } else {
      finish(attempt, failure.join());
    }
  }

  /** Returns the future of what the attempt fails with, or of null. */
  @SuppressWarnings("FutureReturnValueIgnored") // the stage does not throw
  private CompletableFuture<@Nullable Throwable> submit(Attempt attempt) {
    attempt.offThread.thenAccept(runNanos -> limiter.finished(attempt, runNanos));
    CompletableFuture<?> task = start(attempt);
    inPool.put(attempt, task);
    if (isStopped()) {
      task.cancel(false);
    }
    return task.handle((nothing, failure) -> {
      inPool.remove(attempt);
      attempt.outcomeIsKnown();
      boolean handedBack = failure instanceof CancellationException && isStopped();
      return failure == null || handedBack ? failure : attempt.realCause(failure);
    });
  }

  private CompletableFuture<?> start(Attempt attempt) {
    try {
      // A call from before the pool was ordered waits for no other.
      String ownKey = table.ordered == null ? null : attempt.row.execution.getId();
      return pool.submitStoredCall(
          attempt.runner.method().name(),
          attempt.key != null ? attempt.key : ownKey,
          () -> attempt.run(table.database.budget, heartbeat.multipliedBy(2)));
    } catch (Throwable refusal) {
      return CompletableFuture.failedFuture(refusal);
    }
  }

  private void finish(Attempt attempt, @Nullable Throwable failure) {
    if (failure != null) {
      record(attempt, failure);
    }
    if (attempt.key != null) {
      advanceKey.accept(attempt.key);
    }
  }

  private void record(Attempt attempt, Throwable failure) {
    boolean endsApplication = attempt.isEndingTheApplication();
    if (attempt.key != null && !endsApplication) {
      // An abandoned attempt keeps its row until it ends, or its key's calls could overlap.
      attempt.offThread.join();
    } else if (attempt.runner.transaction().locksRow()) {
      // An attempt that has timed out keeps the lock until it ends.
      while (!attempt.offThread.isDone() && !isStopped()) {
        LockSupport.parkNanos(LOCK_CHECK_NANOS);
      }
    }
    if (endsApplication) {
      recorder.failed(attempt, new IllegalStateException("The method shut the application down."));
    } else if (attempt.usesAttempt(failure)) {
      recorder.failed(attempt, failure);
    } else if (failure instanceof Attempt.ClaimLostException) {
      LOG.warn(failure.getMessage());
      if (attempt.missedItsRow()) {
        // Changes nothing if another instance has taken the row over.
        recorder.failed(attempt, new IllegalStateException(WRONG_TABLE));
      } else {
        recorder.handBack(attempt.row, attempt.row.execution.executionTime);
      }
    } else {
      couldNotStart(attempt.row, failure);
    }
  }

  private void couldNotStart(ClaimedRow row, Throwable cause) {
    limiter.rest();
    // The pool logs its own refusals.
    if (!(cause instanceof PoolRejectedException) && !isStopped()) {
      LOG.warn("Durable call %s could not start: %s".formatted(row, Failures.describe(cause)));
    }
    recorder.handBack(row, row.execution.executionTime);
  }

  int attemptsInPool() {
    return inPool.size();
  }

  boolean isStopped() {
    return stopped.getCount() == 0;
  }

  /** Hands back the rows of the attempts that are still in the pool, which then cannot commit. */
  void stop() {
    stopped.countDown();
    limiter.rest();
    inPool.values().forEach(task -> task.cancel(false));
  }
}
