package io.github.executorguard;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.Envelope.Kind;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.Worker.State;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's state machine: every change to its queue, workers and counts is one method here, made
 * under one short lock. It starts no thread and runs no task.
 *
 * <pre>
 *           +-> refused
 *   offered +-> blocked -+-> refused
 *           |            v
 *           +-------> queued -+-> dropped, cancelled
 *           |                 v
 *           +-> caller -> running -> completed, failed, cancelled, abandoned
 * </pre>
 *
 * <p>Whoever finds an envelope unsettled under the lock settles it, so races between finishing,
 * cancelling, timing out and closing have one winner. A slot is a waiting task or a busy worker; a
 * worker gives its slot back before it completes the future, and an abandoned task keeps its slot
 * until it returns. Every change ends in {@link #balance}, which restores the two invariants: no
 * caller is blocked while there is room, and waiting work has a worker coming.
 */
final class Dispatcher {
  private static final long RETRY_LAUNCH = TimeUnit.MILLISECONDS.toNanos(100);

  private final PoolLock lock = new PoolLock();
  final Ledger ledger = new Ledger();
  private final TaskQueue queue = new TaskQueue();
  private final Crew crew = new Crew(lock);
  private final Map<Envelope, CountDownLatch> blocked = new LinkedHashMap<>();
  private final List<Runnable> whenPaused = new ArrayList<>();
  private final LongSupplier clock;
  private final Effects effects;
  private final Settlement settlement;
  private final Deadlines deadlines;
  private final Window window;

  private volatile PoolProfile profile;
  private volatile boolean paused;
  private volatile boolean closed;
  private @Nullable AdaptiveOrder adaptive;
  private int busy;

  Dispatcher(PoolProfile profile, LongSupplier clock, Effects effects) {
    this.profile = profile;
    this.clock = clock;
    this.effects = effects;
    this.settlement = new Settlement(this::profile, ledger, queue, lock, effects);
    this.deadlines = new Deadlines(lock, queue, crew, settlement, effects, clock, this::expire);
    this.window = new Window(ledger, clock.getAsLong());
    this.adaptive = profile.queueOrder() == QueueOrder.ADAPTIVE ? new AdaptiveOrder() : null;
  }

  PoolProfile profile() {
    return profile;
  }

  long now() {
    return clock.getAsLong();
  }

  boolean isPaused() {
    return paused;
  }

  boolean isClosed() {
    return closed;
  }

  // Submitters

  /**
   * Counts a new task, and accepts or refuses it. Returns false if the pool is full and its policy
   * needs the caller's thread: {@link #block}, {@link #borrow} or {@link #refuse} must follow.
   */
  boolean offer(Envelope envelope) {
    lock.lock();
    try {
      window.advance(envelope.submittedAt);
      ledger.countSubmitted();
      return place(envelope) || overflow(envelope);
    } finally {
      lock.unlock();
    }
  }

  /** Counts a task that ended before it could be offered. */
  void turnAway(Envelope envelope, Fate fate) {
    lock.run(
        () -> {
          window.advance(envelope.submittedAt);
          ledger.countSubmitted();
          settlement.refuse(envelope, fate);
        });
  }

  void refuse(Envelope envelope, Fate fate) {
    lock.run(() -> settlement.refuse(envelope, fate));
  }

  /** Returns a latch that opens when the task needs to wait no more; {@link #unblock} follows. */
  CountDownLatch block(Envelope envelope) {
    return lock.call(
        () -> {
          CountDownLatch latch = new CountDownLatch(place(envelope) ? 0 : 1);
          if (latch.getCount() > 0) {
            blocked.put(envelope, latch);
          }
          return latch;
        });
  }

  /** Ends a caller's wait. Room is given to the task itself, so none is lost in a close finish. */
  void unblock(Envelope envelope) {
    lock.run(
        () -> {
          if (blocked.remove(envelope) != null) {
            settlement.refuse(envelope, closed ? Fate.REJECTED_SHUTDOWN : Fate.REJECTED_FULL);
          }
        });
  }

  /**
   * Starts the task on the caller's thread, unless it can now be placed. Returns whether it did.
   */
  boolean borrow(Worker caller, Envelope envelope) {
    return lock.call(
        () -> {
          if (place(envelope)) {
            return false;
          }
          crew.add(caller);
          assign(caller, envelope, now());
          deadlines.watch(envelope);
          return true;
        });
  }

  /** Returns whether the task is now settled, by this call or before it. */
  boolean cancel(Envelope envelope, boolean interrupt) {
    return lock.call(
        () -> {
          Worker worker = envelope.worker;
          // A running batch has one outcome, which one item's caller cannot choose.
          if (envelope.fate == null && (worker == null || envelope.batcher == null)) {
            settlement.settle(envelope, Fate.CANCELLED, null);
            if (worker != null && interrupt) {
              settlement.interrupt(worker);
            }
            balance();
          }
          return envelope.fate != null;
        });
  }

  /** Accepts the task, or refuses it if the pool is closed. Returns false if the pool is full. */
  private boolean place(Envelope envelope) {
    if (closed) {
      settlement.refuse(envelope, Fate.REJECTED_SHUTDOWN);
      return true;
    }
    if (!Admission.hasRoom(profile, slotsTaken())) {
      return false;
    }
    int threads = crew.size();
    boolean startsThread =
        threads < profile.coreSize() || threads < Admission.threadsFor(profile, slotsTaken() + 1);
    enqueue(envelope, startsThread && !paused);
    if (startsThread) {
      hire(envelope);
    }
    balance();
    return true;
  }

  private void enqueue(Envelope envelope, boolean first) {
    if (adaptive != null && queue.size() <= crew.size() - busy) {
      adaptive.queueStarted(envelope.submittedAt);
    }
    queue.add(envelope, first);
    deadlines.watch(envelope);
  }

  private boolean overflow(Envelope envelope) {
    ledger.countSaturated();
    Rejection policy = profile.rejection();
    long now = envelope.submittedAt;
    if (policy == Rejection.DROP_OLDEST
        || (adaptive != null && adaptive.evictsWhenFull(now, timeout()))) {
      Envelope victim = queue.victim(paused ? 0 : crew.size() - busy);
      if (victim != null) {
        settlement.drop(victim, Fate.EVICTED, now);
        queue.add(envelope, false);
        deadlines.watch(envelope);
        return true;
      }
    }
    if (policy == Rejection.CALLER_RUNS || policy == Rejection.BLOCK) {
      return false;
    }
    settlement.refuse(envelope, refusalWhenFull(envelope));
    return true;
  }

  private Fate refusalWhenFull(Envelope envelope) {
    boolean drops =
        profile.rejection() == Rejection.DROP || profile.rejection() == Rejection.DROP_OLDEST;
    boolean mustThrow = envelope.kind == Kind.FOREIGN_STAGE || envelope.kind == Kind.AWAITED;
    return drops && !mustThrow ? Fate.DROPPED_FULL : Fate.REJECTED_FULL;
  }

  // Workers

  /** Gives a worker its next task. If there is none, its {@code restNanos} says what to do. */
  @Nullable Envelope take(Worker worker) {
    long now = now();
    lock.lock();
    try {
      return next(worker, now);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Settles a worker's task, unless that was done while it ran, and frees the slot. Returns whether
   * the worker is to publish the result. If there is nothing to publish, the same hold of the lock
   * may give the worker its next task.
   */
  boolean finish(Worker worker, Fate fate, @Nullable Object result, long now) {
    lock.lock();
    try {
      Envelope task = requireNonNull(worker.task);
      window.advance(now);
      if (task.fate == null && task.timeLeft(now) <= 0) {
        settlement.abandon(worker, Fate.TIMED_OUT, false, now);
      }
      boolean own = task.fate == null;
      for (Envelope envelope = task; envelope != null; envelope = envelope.next) {
        window.ran(worker.startedAt - envelope.submittedAt, now - worker.startedAt);
        envelope.worker = null;
        if (own) {
          settlement.settle(envelope, fate, result);
        }
      }
      worker.task = null;
      if (worker.borrowed) {
        crew.remove(worker);
        balance();
        return own;
      }
      busy--;
      if (adaptive != null) {
        adaptive.ran(now - worker.startedAt, task.fate == Fate.TIMED_OUT);
      }
      if (own && task.future == null && fate == Fate.COMPLETED && queue.size() > 0) {
        next(worker, now);
        return false;
      }
      balance();
      return own;
    } finally {
      lock.unlock();
    }
  }

  /** Removes a worker whose thread is ending, for whatever reason. */
  void leave(Worker worker) {
    lock.run(
        () -> {
          crew.remove(worker);
          balance();
        });
  }

  /** Notes which of this pool's tasks a worker waits for without a time limit, if any. */
  void setAwaited(Worker worker, @Nullable Envelope awaited) {
    lock.run(
        () -> {
          crew.setAwaited(worker, awaited);
          balance();
        });
  }

  private @Nullable Envelope next(Worker worker, long lastSeen) {
    boolean surplus = crew.size() > profile.maxSize();
    // A time read before the lock was won is good enough to measure by, but not for a deadline.
    long now = queue.mostUrgent() == null ? lastSeen : now();
    Envelope task = paused || surplus ? null : choose(now);
    if (task != null) {
      crew.setState(worker, State.WORKING);
      assign(worker, task, now);
      busy++;
    } else {
      rest(worker, surplus, now);
    }
    balance();
    return task;
  }

  private @Nullable Envelope choose(long now) {
    for (Envelope oldest = queue.oldest(); oldest != null; oldest = queue.oldest()) {
      long left = oldest.timeLeft(now);
      AdaptiveOrder.Choice choice =
          adaptive != null
                  && oldest.isTimed()
                  && requireNonNull(oldest.lane).standing == TaskQueue.Standing.ORDINARY
              ? adaptive.choose(now, oldest.timeout, left, queue.size(), crew.size())
              : AdaptiveOrder.Choice.OLDEST;
      Envelope chosen =
          choice == AdaptiveOrder.Choice.NEWEST ? requireNonNull(queue.newest()) : oldest;
      if (left <= 0 || chosen.timeLeft(now) <= 0) {
        settlement.drop(left <= 0 ? oldest : chosen, Fate.EXPIRED, now);
      } else if (choice == AdaptiveOrder.Choice.SHED_OLDEST) {
        settlement.drop(oldest, Fate.SHED, now);
      } else {
        return queue.removeBatch(chosen, chosen.batcher == null ? 1 : chosen.batcher.maxSize());
      }
    }
    return null;
  }

  private static void assign(Worker worker, Envelope task, long now) {
    worker.task = task;
    // The time may have been read before the task arrived.
    worker.startedAt = now - task.submittedAt < 0 ? task.submittedAt : now;
    for (Envelope envelope = task; envelope != null; envelope = envelope.next) {
      envelope.worker = worker;
    }
  }

  private void rest(Worker worker, boolean surplus, long now) {
    if (worker.state != State.IDLE) {
      worker.idleSince = now;
    }
    boolean needed = queue.size() > 0;
    if (surplus || (closed && !needed)) {
      worker.restNanos = 0;
    } else if (!needed && Admission.mayRetire(profile, crew.size())) {
      worker.restNanos = Math.max(0, profile.keepAlive().toNanos() - (now - worker.idleSince));
    } else {
      worker.restNanos = Long.MAX_VALUE;
    }
    if (worker.restNanos == 0) {
      crew.remove(worker);
    } else {
      crew.setState(worker, State.IDLE);
    }
  }

  private void hire(@Nullable Envelope cause) {
    Worker worker = new Worker(this, false);
    crew.add(worker);
    lock.defer(
        () -> {
          try {
            effects.launch(worker);
          } catch (Throwable failure) {
            Logs.error(() -> "Pool '" + profile.name() + "' could not start a thread", failure);
            lock.run(() -> launchFailed(worker, cause, failure));
          }
        });
  }

  /** Other workers take over. If there are none, the task is refused and the rest wait for one. */
  private void launchFailed(Worker worker, @Nullable Envelope cause, Throwable failure) {
    crew.remove(worker);
    if (crew.size() == 0 && cause != null && cause.lane != null) {
      settlement.refuse(cause, refusalWhenFull(cause)).initCause(failure);
    }
    if (queue.size() > 0 || !blocked.isEmpty()) {
      crew.summonOne();
      deadlines.ringBy(now() + RETRY_LAUNCH);
      publishGauges();
    } else {
      balance();
    }
  }

  private void balance() {
    if (!blocked.isEmpty() && !closed) {
      admitBlocked();
    }
    if (queue.size() > 0) {
      for (int wanted = Admission.threadsFor(profile, slotsTaken()); crew.size() < wanted; ) {
        hire(null);
      }
      if (!paused) {
        crew.summonOne();
      }
      Envelope deadlocked = crew.deadlocked();
      if (deadlocked != null) {
        settlement.drop(deadlocked, Fate.DEADLOCKED, now());
        balance();
      }
    } else if (closed) {
      crew.wakeAll();
      if (crew.isEmpty()) {
        lock.defer(effects::terminated);
      }
    }
    if (busy == 0 && !whenPaused.isEmpty()) {
      whenPaused.forEach(callback -> lock.defer(() -> Logs.contain("A stop callback", callback)));
      whenPaused.clear();
    }
    publishGauges();
  }

  private void admitBlocked() {
    Iterator<Map.Entry<Envelope, CountDownLatch>> waiters = blocked.entrySet().iterator();
    while (waiters.hasNext() && Admission.hasRoom(profile, slotsTaken())) {
      Map.Entry<Envelope, CountDownLatch> waiter = waiters.next();
      enqueue(waiter.getKey(), false);
      lock.defer(waiter.getValue()::countDown);
      waiters.remove();
    }
  }

  private void publishGauges() {
    // A task that a free worker is on its way to is not waiting for a busy one.
    int queued = paused ? queue.size() : Math.max(0, queue.size() - (crew.size() - busy));
    ledger.setGauges(crew.size(), busy, queued);
    window.observe(busy, queued);
  }

  private long slotsTaken() {
    return (long) busy + queue.size();
  }

  private long timeout() {
    return requireNonNull(profile.timeout()).toNanos();
  }

  // The owner

  /** Fails the tasks whose time is up. */
  void expire() {
    boolean done = false;
    while (!done) {
      done = lock.call(this::expireSome);
    }
  }

  private boolean expireSome() {
    long now = now();
    window.advance(now);
    boolean done = deadlines.expire(now, profile.interruptOnTimeout());
    balance();
    return done;
  }

  /** Applies new settings. Accepted tasks stay, with the deadlines that they have. */
  void reconfigure(PoolProfile changed) {
    lock.run(
        () -> {
          if (changed.queueOrder() != profile.queueOrder()) {
            adaptive = changed.queueOrder() == QueueOrder.ADAPTIVE ? new AdaptiveOrder() : null;
          }
          profile = changed;
          crew.wakeAll();
          balance();
        });
  }

  /** Starts core threads, at most this many, and returns how many. */
  int prestart(int most) {
    return lock.call(
        () -> {
          int started = 0;
          for (; started < most && !closed && crew.size() < profile.coreSize(); started++) {
            hire(null);
          }
          publishGauges();
          return started;
        });
  }

  /** Stops starting tasks, and runs the callback when none is running. */
  void pause(Runnable callback) {
    lock.run(
        () -> {
          paused = true;
          whenPaused.add(callback);
          balance();
        });
  }

  void resume() {
    lock.run(
        () -> {
          paused = false;
          crew.wakeAll();
          balance();
        });
  }

  /** Refuses new tasks from now on. Accepted ones still run, and then the workers leave. */
  void close() {
    lock.run(
        () -> {
          closed = true;
          paused = false;
          blocked.values().forEach(latch -> lock.defer(latch::countDown));
          balance();
        });
  }

  /** Closes, and settles every accepted task as lost to the shutdown. */
  void abort() {
    close();
    lock.run(
        () -> {
          long now = now();
          queue.toList().forEach(envelope -> settlement.drop(envelope, Fate.DROPPED_SHUTDOWN, now));
          crew.running()
              .forEach(worker -> settlement.abandon(worker, Fate.ABANDONED_SHUTDOWN, true, now));
          balance();
        });
  }

  /** Whether no task or callback is running or waiting, and every outcome has been told. */
  boolean isIdle() {
    return lock.call(
        () ->
            queue.size() == 0
                && blocked.isEmpty()
                && crew.isAtRest()
                && settlement.isAllAnnounced());
  }

  int largestSize() {
    return lock.call(crew::largest);
  }

  /** Returns the recent past, oldest second first. */
  List<Window.Slice> recent() {
    return lock.call(() -> window.slices(now()));
  }
}
