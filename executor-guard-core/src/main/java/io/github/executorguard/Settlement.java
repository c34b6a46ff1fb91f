package io.github.executorguard;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one place where an envelope gets its outcome. Called under the pool's lock. The outcome is
 * counted here; futures and listeners hear of it after the lock is released.
 */
final class Settlement {
  private final Supplier<PoolProfile> profile;
  private final Ledger ledger;
  private final TaskQueue queue;
  private final PoolLock lock;
  private final Effects effects;

  /** Losses that are counted, and that a future or listener has yet to hear of. */
  private final AtomicInteger unannounced = new AtomicInteger();

  Settlement(
      Supplier<PoolProfile> profile,
      Ledger ledger,
      TaskQueue queue,
      PoolLock lock,
      Effects effects) {
    this.profile = profile;
    this.ledger = ledger;
    this.queue = queue;
    this.lock = lock;
    this.effects = effects;
  }

  boolean isAllAnnounced() {
    return unannounced.get() == 0;
  }

  /**
   * Settles what a worker has run, unless that was done while it ran or its time is up. Returns
   * whether the outcome is the worker's own, which it is then to publish.
   */
  boolean finish(Worker worker, Fate fate, @Nullable Object result, long now) {
    Envelope task = requireNonNull(worker.task);
    if (task.fate == null && task.timeLeft(now) <= 0) {
      abandon(worker, Fate.TIMED_OUT, false, now);
    }
    boolean own = task.fate == null;
    for (Envelope envelope = task; envelope != null; envelope = envelope.next) {
      envelope.worker = null;
      if (own) {
        settle(envelope, fate, result);
      }
    }
    return own;
  }

  /** Cancels a task that has no outcome. The canceller is to publish that. */
  void cancel(Envelope envelope, boolean interrupt) {
    Worker worker = envelope.worker;
    // A running batch has one outcome, which one item's caller cannot choose.
    if (envelope.fate == null && (worker == null || envelope.batcher == null)) {
      settle(envelope, Fate.CANCELLED, null);
      if (worker != null && interrupt) {
        interrupt(worker);
      }
    }
  }

  /** Settles every queued and running task as lost to the shutdown. */
  void loseAll(List<Worker> running, long now) {
    queue.toList().forEach(envelope -> drop(envelope, Fate.DROPPED_SHUTDOWN, now));
    running.forEach(worker -> abandon(worker, Fate.ABANDONED_SHUTDOWN, true, now));
  }

  private void settle(Envelope envelope, Fate fate, @Nullable Object result) {
    queue.remove(envelope);
    envelope.result = result;
    envelope.fate = fate;
    ledger.count(fate);
  }

  /** Settles a task during its own submitting call, which is to announce it. */
  PoolRejectedException refuse(Envelope envelope, Fate fate) {
    PoolRejectedException exception = rejection(fate);
    settle(envelope, fate, exception);
    envelope.refused = true;
    return exception;
  }

  /** Settles a queued task that will never start. */
  void drop(Envelope envelope, Fate fate, long now) {
    lose(envelope, fate, fate == Fate.EXPIRED ? timeout(envelope, now, now) : rejection(fate));
  }

  /** Gives up on what a worker is running. The worker stays busy until the task returns. */
  void abandon(Worker worker, Fate fate, boolean interrupt, long now) {
    if (interrupt) {
      interrupt(worker);
    }
    for (Envelope envelope = requireNonNull(worker.task);
        envelope != null;
        envelope = envelope.next) {
      lose(
          envelope,
          fate,
          fate == Fate.TIMED_OUT ? timeout(envelope, worker.startedAt, now) : rejection(fate));
    }
  }

  private void interrupt(Worker worker) {
    if (!worker.borrowed) {
      worker.doom();
      lock.defer(worker::interruptIfDoomed);
    }
  }

  private void lose(Envelope envelope, Fate fate, RuntimeException exception) {
    settle(envelope, fate, exception);
    unannounced.incrementAndGet();
    lock.defer(() -> effects.announce(envelope, unannounced::decrementAndGet));
  }

  private PoolRejectedException rejection(Fate fate) {
    return new PoolRejectedException(profile.get(), fate.reason, ledger);
  }

  private PoolTimeoutException timeout(Envelope envelope, long startedAt, long now) {
    return new PoolTimeoutException(
        profile.get().name(),
        envelope.timeout,
        Math.max(0, startedAt - envelope.submittedAt),
        Math.max(0, now - startedAt));
  }
}
