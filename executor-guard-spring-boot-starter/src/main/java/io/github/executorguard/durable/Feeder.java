package io.github.executorguard.durable;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.internal.settings.Bounds;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Stands between db-scheduler's poller and a pool: says how many rows to claim and when, and gives
 * the pool one attempt for each thread. Claims wait here and not in the pool's queue, where their
 * timeouts would run and other tasks would be crowded out.
 *
 * <pre>
 *   claimed -> waiting -> running -+-> committed
 *                 |          |     +-> failed or timed out: counts as an attempt
 *                 +----------+-------> handed back: stale, refused by the pool, or closing
 * </pre>
 *
 * <p>One lock guards all fields. No statement and no call to the pool is made under it.
 */
final class Feeder implements Runnable {
  private static final Log LOG = LogFactory.getLog(Durable.class);

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final Deque<Claim> waiting = new ArrayDeque<>();
  private final Appetite appetite = new Appetite();
  private final GuardedExecutor pool;
  private final Leases leases;
  private final Function<String, Handler> handlers;
  private final ConnectionBudget connections;
  private final long restNanos;
  private final Runnable poll;

  private int running;
  private boolean suspectRunning;
  private boolean moreMayBeDue;
  private boolean polling;
  private boolean claiming;
  private boolean closed;
  private long restUntil = System.nanoTime();

  Feeder(
      GuardedExecutor pool,
      Leases leases,
      Function<String, Handler> handlers,
      ConnectionBudget connections,
      Duration rest,
      Runnable poll) {
    this.pool = pool;
    this.leases = leases;
    this.handlers = handlers;
    this.connections = connections;
    this.restNanos = rest.toNanos();
    this.poll = poll;
  }

  // The poller's side

  /** Returns how many rows to claim now. {@link #endPoll} must follow. */
  int beginPoll() {
    lock.lock();
    try {
      polling = true;
      moreMayBeDue = false;
      return room();
    } finally {
      lock.unlock();
    }
  }

  void endPoll(List<Claim> claims, boolean more) {
    change(
        () -> {
          polling = false;
          moreMayBeDue |= more;
          waiting.addAll(claims);
          if (!claiming || isResting()) {
            handBackWaiting(claim -> true);
          }
        });
  }

  /** Work has been committed on this instance. */
  void workIsDue() {
    change(() -> moreMayBeDue = true);
  }

  void reconsider() {
    change(() -> {});
  }

  /** Gives other instances the rows that have waited here for longer than was foreseen. */
  void handBackOlderThan(Duration age) {
    long now = System.nanoTime();
    change(
        () -> {
          if (handBackWaiting(claim -> !claim.suspect && now - claim.claimedAt > age.toNanos())) {
            appetite.forget();
            moreMayBeDue = true;
          }
        });
  }

  void setClaiming(boolean wanted) {
    change(
        () -> {
          claiming = wanted;
          moreMayBeDue = true;
          handBackWaiting(claim -> !wanted);
        });
  }

  void close() {
    setClaiming(false);
    change(() -> closed = true);
  }

  private void change(Runnable change) {
    lock.lock();
    try {
      change.run();
      int threads = threads();
      if (closed || (running < threads && !waiting.isEmpty())) {
        changed.signal();
      }
      if (moreMayBeDue && !polling && room() > appetite.ahead(threads) / 2) {
        polling = true;
        poll.run();
      }
    } finally {
      lock.unlock();
    }
  }

  private boolean handBackWaiting(Predicate<Claim> which) {
    waiting.stream().filter(which).forEach(leases::handBack);
    return waiting.removeIf(which);
  }

  private int threads() {
    return connections.shareOf(Bounds.threadsBeforeQueue(pool.profile()));
  }

  private boolean isResting() {
    return restUntil - System.nanoTime() > 0;
  }

  private int room() {
    if (!claiming || isResting() || !pool.isRunning()) {
      return 0;
    }
    int threads = threads();
    // An abandoned attempt has a thread and no lease; an unwritten ending, a lease and no thread.
    int taken = Math.max(leases.size(), waiting.size() + running);
    return Math.max(0, threads + appetite.ahead(threads) - taken);
  }

  // The pool's side

  /** The life of the feeding thread. */
  @Override
  public void run() {
    // A full caller-runs pool makes such a caller wait, where it would make any other run the task.
    TransactionSynchronizationManager.setActualTransactionActive(true);
    for (Claim claim = next(); claim != null; claim = next()) {
      new Attempt(claim).submit();
    }
  }

  private @Nullable Claim next() {
    lock.lock();
    try {
      while (!closed) {
        if (running < threads()) {
          for (Claim claim : waiting) {
            // Suspects take turns, so that one which kills its instance is the only one blamed.
            if (!claim.suspect || !suspectRunning) {
              waiting.remove(claim);
              running++;
              suspectRunning |= claim.suspect;
              return claim;
            }
          }
        }
        changed.awaitUninterruptibly();
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  /** One task in the pool. Its thread is free once it has an outcome and is not running. */
  private final class Attempt {
    private final Claim claim;
    private final AtomicBoolean freed = new AtomicBoolean();
    private volatile boolean onThread;
    private volatile boolean settled;
    private volatile long ranNanos;

    Attempt(Claim claim) {
      this.claim = claim;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback is the future's only reader
    void submit() {
      try {
        pool.submitCompletable(claim.row.getTaskName(), this::call)
            .whenComplete((nothing, failure) -> settle(failure));
      } catch (Throwable refusal) {
        settle(refusal);
      }
    }

    private @Nullable Void call() throws Exception {
      onThread = true;
      long start = System.nanoTime();
      try {
        if (!leases.isStillHeld(claim)) {
          throw new Handler.ClaimLostException(claim);
        }
        handlers.apply(claim.row.getTaskName()).attempt(claim);
        leases.completed(claim);
        return null;
      } finally {
        ranNanos = System.nanoTime() - start;
        onThread = false;
        freeIfDone();
      }
    }

    /** The future wraps what a task throws, and does not wrap the pool's own exceptions. */
    private void settle(@Nullable Throwable failure) {
      try {
        if (failure != null) {
          settleFailure(
              failure instanceof CompletionException && failure.getCause() != null
                  ? failure.getCause()
                  : failure,
              failure instanceof PoolRejectedException);
        }
      } finally {
        settled = true;
        freeIfDone();
      }
    }

    private void settleFailure(Throwable cause, boolean poolLetGo) {
      if (cause instanceof Handler.ClaimLostException) {
        LOG.warn(cause.getMessage());
        leases.handBack(claim);
      } else if (claim.began && !poolLetGo) {
        leases.failed(claim, cause);
      } else {
        // The pool or the database is in trouble, and the next row would fare no better.
        if (!poolLetGo) {
          LOG.warn(
              "Durable call %s could not start: %s".formatted(claim, Failures.describe(cause)));
        }
        change(
            () -> {
              restUntil = System.nanoTime() + restNanos;
              moreMayBeDue = true;
              handBackWaiting(waiter -> true);
            });
        leases.handBack(claim);
      }
    }

    private void freeIfDone() {
      if (settled && !onThread && freed.compareAndSet(false, true)) {
        change(
            () -> {
              running--;
              suspectRunning &= !claim.suspect;
              if (claim.began) {
                appetite.ran(ranNanos);
              }
            });
      }
    }
  }
}
