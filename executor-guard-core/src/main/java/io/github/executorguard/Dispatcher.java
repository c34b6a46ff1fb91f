package io.github.executorguard;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolProfile.Rejection;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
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
 * caller is blocked while there is room, and waiting work has a worker coming. A worker that is
 * running its last future's callbacks counts as coming until the alarm finds it slow.
 *
 * <p>The newest queued tasks may still be in the {@link Inbox}. Every method absorbs it first but
 * {@link #take} and {@link #finish}, which only free slots: they need to when the queue has run
 * out, or when a worker is idle and none is coming.
 */
final class Dispatcher {
  private final Inbox inbox = new Inbox();
  final Ledger ledger = new Ledger(inbox::pushed);
  private final PoolLock lock = new PoolLock();
  private final TaskQueue queue = new TaskQueue();
  private final Crew crew = new Crew(lock);
  private final Map<Envelope, CountDownLatch> blocked = new LinkedHashMap<>();
  private final List<Runnable> whenPaused = new ArrayList<>();
  private final LongSupplier clock;
  private final Effects effects;
  private final Settlement settlement;
  private final Selector selector;
  private final Deadlines deadlines;
  private final Window window;

  private volatile PoolProfile profile;
  private volatile boolean paused;
  private volatile boolean closed;

  Dispatcher(PoolProfile profile, LongSupplier clock, Effects effects) {
    this.profile = profile;
    this.clock = clock;
    this.effects = effects;
    this.settlement = new Settlement(this::profile, ledger, queue, lock, effects);
    this.selector = new Selector(queue, crew, settlement);
    this.deadlines = new Deadlines(lock, queue, crew, settlement, effects, clock, this::expire);
    this.window = new Window(ledger, clock.getAsLong());
    selector.configure(profile);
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
    // A batch is to take every item that waits, so items do not linger in the inbox.
    if (envelope.batcher == null && inbox.push(envelope)) {
      return true;
    }
    lock.lock();
    try {
      absorb();
      countSubmitted(envelope);
      return place(envelope) || overflow(envelope);
    } finally {
      lock.unlock();
    }
  }

  /** Counts a task that ended before it could be offered. */
  void turnAway(Envelope envelope, Fate fate) {
    change(
        () -> {
          countSubmitted(envelope);
          settlement.refuse(envelope, fate);
        });
  }

  void refuse(Envelope envelope, Fate fate) {
    change(() -> settlement.refuse(envelope, fate));
  }

  /** Returns a latch that opens when the task needs to wait no more; {@link #unblock} follows. */
  CountDownLatch block(Envelope envelope) {
    return locked(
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
    change(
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
    return locked(
        () -> {
          if (place(envelope)) {
            return false;
          }
          crew.add(caller);
          crew.assign(caller, envelope, now());
          deadlines.watch(envelope);
          return true;
        });
  }

  /** Returns whether the task is now settled, by this call or before it. */
  boolean cancel(Envelope envelope, boolean interrupt) {
    return locked(
        () -> {
          settlement.cancel(envelope, interrupt);
          balance();
          return envelope.fate != null;
        });
  }

  private void countSubmitted(Envelope envelope) {
    window.advance(envelope.submittedAt);
    ledger.countSubmitted();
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
    boolean startsThread = Admission.roomWithoutAThread(profile, crew.size(), slotsTaken()) <= 0;
    enqueue(envelope, startsThread && !paused);
    if (startsThread) {
      hire(envelope);
    }
    balance();
    long more = Admission.roomWithoutAThread(profile, crew.size(), slotsTaken() + crew.detained());
    if (more > 0 && envelope.batcher == null && selector.isFifo() && !crew.needsSummons()) {
      inbox.open(envelope, more);
    }
    return true;
  }

  private void enqueue(Envelope envelope, boolean first) {
    selector.arriving(envelope.submittedAt);
    queue.add(envelope, first);
    deadlines.watch(envelope);
  }

  private boolean overflow(Envelope envelope) {
    ledger.countSaturated();
    if (selector.evict(profile, paused ? 0 : crew.free(), envelope.submittedAt)) {
      queue.add(envelope, false);
      deadlines.watch(envelope);
    } else if (profile.rejection() == Rejection.CALLER_RUNS
        || profile.rejection() == Rejection.BLOCK) {
      return false;
    } else {
      settlement.refuse(envelope, Admission.refusalWhenFull(profile, envelope.kind));
    }
    return true;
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
    lock.lockPatiently();
    try {
      if (inbox.isStale(now)) {
        absorb();
      }
      window.advance(now);
      Envelope task = requireNonNull(worker.task);
      boolean own = settlement.finish(worker, fate, result, now);
      record(worker, task, now);
      crew.release(worker);
      if (own
          && task.future == null
          && fate == Fate.COMPLETED
          && !worker.borrowed
          && queue.size() > 0) {
        next(worker, now);
        return false;
      }
      balance();
      return own;
    } finally {
      lock.unlock();
    }
  }

  private void record(Worker worker, Envelope task, long now) {
    long ran = now - worker.startedAt;
    window.ran(worker.startedAt - task.submittedAt, ran);
    for (Envelope item = task.next; item != null; item = item.next) {
      window.ran(worker.startedAt - item.submittedAt, ran);
      window.joinedBatch();
    }
    if (worker.borrowed) {
      window.ranOnCaller();
    }
    selector.ran(task, ran);
  }

  /** Removes a worker whose thread is ending, for whatever reason. */
  void leave(Worker worker) {
    change(() -> crew.remove(worker));
  }

  /** Notes which of this pool's tasks a worker waits for without a time limit, if any. */
  void setAwaited(Worker worker, @Nullable Envelope awaited) {
    change(() -> crew.setAwaited(worker, awaited));
  }

  private @Nullable Envelope next(Worker worker, long lastSeen) {
    boolean mayWork = !paused && crew.size() <= profile.maxSize();
    Envelope task = mayWork ? select(worker, lastSeen) : null;
    if (task == null && inbox.isOpen()) {
      absorb();
      task = mayWork ? select(worker, lastSeen) : null;
    }
    if (task == null) {
      crew.rest(worker, profile, queue.size() > 0, closed, lastSeen);
    }
    balance();
    return task;
  }

  private @Nullable Envelope select(Worker worker, long lastSeen) {
    // A time read before the lock was won is good enough to measure by, but not for a deadline.
    long now = queue.mostUrgent() == null ? lastSeen : now();
    Envelope task = selector.take(now);
    if (task != null) {
      crew.assign(worker, task, now);
    }
    return task;
  }

  private void hire(@Nullable Envelope cause) {
    Worker worker = new Worker(this, false);
    crew.add(worker);
    lock.defer(
        () -> {
          try {
            effects.launch(worker);
          } catch (Throwable failure) {
            lock.run(() -> launchFailed(worker, cause, failure));
          }
        });
  }

  /** Other workers take over. If there are none, the task is refused and the rest wait for one. */
  private void launchFailed(Worker worker, @Nullable Envelope cause, Throwable failure) {
    absorb();
    crew.remove(worker);
    if (crew.size() == 0 && cause != null && cause.lane != null) {
      settlement.refuse(cause, Admission.refusalWhenFull(profile, cause.kind)).initCause(failure);
    }
    if (queue.size() > 0 || !blocked.isEmpty()) {
      crew.summonOne();
      deadlines.ringSoon();
      publishGauges();
    } else {
      balance();
    }
  }

  // The owner

  /** Fails the tasks whose time is up. */
  void expire() {
    boolean done = false;
    while (!done) {
      done = locked(this::expireSome);
    }
  }

  private boolean expireSome() {
    long now = now();
    window.advance(now);
    crew.noteSlowCallbacks();
    boolean done = deadlines.expire(now, profile.interruptOnTimeout());
    balance();
    return done;
  }

  /** Applies new settings. Accepted tasks stay, with the deadlines that they have. */
  void reconfigure(PoolProfile changed) {
    change(
        () -> {
          profile = changed;
          selector.configure(changed);
          crew.wakeAll();
        });
  }

  /** Starts core threads, at most this many, and returns how many. */
  int prestart(int most) {
    return locked(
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
    change(
        () -> {
          paused = !closed;
          whenPaused.add(callback);
        });
  }

  void resume() {
    change(
        () -> {
          paused = false;
          crew.wakeAll();
        });
  }

  /** Refuses new tasks from now on. Accepted ones still run, and then the workers leave. */
  void close() {
    change(
        () -> {
          closed = true;
          paused = false;
          blocked.values().forEach(latch -> lock.defer(latch::countDown));
        });
  }

  /** Closes, and settles every accepted task as lost to the shutdown. */
  void abort() {
    close();
    change(() -> settlement.loseAll(crew.running(), now()));
  }

  /** Whether no task or callback is running or waiting, and every outcome has been told. */
  boolean isIdle() {
    return locked(
        () ->
            queue.size() == 0
                && blocked.isEmpty()
                && crew.isAtRest()
                && settlement.isAllAnnounced());
  }

  int largestSize() {
    return locked(crew::largest);
  }

  /** Returns the recent past, oldest second first. */
  List<Window.Slice> recent() {
    return locked(() -> window.slices(now()));
  }

  // The invariants

  private void change(Runnable change) {
    lock.run(
        () -> {
          absorb();
          change.run();
          balance();
        });
  }

  private <T> T locked(Supplier<T> action) {
    return lock.call(
        () -> {
          absorb();
          return action.get();
        });
  }

  private void absorb() {
    if (inbox.isOpen()) {
      inbox.shut(envelope -> enqueue(envelope, false));
      publishGauges();
    }
  }

  private void balance() {
    if (crew.needsSummons()) {
      absorb();
    }
    if (!blocked.isEmpty() && !closed) {
      admitBlocked();
    }
    if (queue.size() > 0) {
      staffTheQueue();
    } else if (closed) {
      crew.wakeAll();
      if (crew.isEmpty()) {
        lock.defer(effects::terminated);
      }
    }
    if (crew.reliesOnCallbacksEnding() && !paused && (queue.size() > 0 || inbox.isOpen())) {
      deadlines.ringSoon();
    }
    if (!whenPaused.isEmpty() && crew.busy() == 0) {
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

  private void staffTheQueue() {
    for (int wanted = Admission.threadsFor(profile, slotsTaken() + crew.detained());
        crew.size() < wanted; ) {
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
  }

  private void publishGauges() {
    // A task that a free worker is on its way to is not waiting for a busy one.
    int backlog = queue.size() - (paused ? 0 : crew.free());
    int active = crew.size() - crew.free();
    ledger.setGauges(crew.size(), active, backlog - inbox.absorbed());
    window.observe(active, Math.max(0, backlog));
  }

  private long slotsTaken() {
    return (long) crew.busy() + queue.size();
  }
}
