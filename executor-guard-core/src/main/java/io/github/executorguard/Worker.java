package io.github.executorguard;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One thread's place in a pool: what it runs, and how it is woken and interrupted.
 *
 * <p>An interrupt meant for one task must not reach the next. The pool marks the worker {@code
 * doomed} under its lock and interrupts later, under the worker's monitor and only while the mark
 * stands. The worker removes the mark under that monitor, and clears its interrupt status, before
 * it takes more work.
 */
final class Worker {
  private static final ThreadLocal<@Nullable Worker> CURRENT = new ThreadLocal<>();

  /** Waking a parked thread costs microseconds, so an idle worker first watches for about that. */
  private static final int SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 128 : 0;

  /** What a worker without a task is doing. */
  enum State {
    /** Started or woken, and on its way to the queue. */
    COMING,
    /** Waiting to be woken. */
    IDLE,
    /** Running a task, or the callbacks of the last one. */
    WORKING,
    /** Seen in its last task's callbacks by one ring of the alarm. */
    LINGERING,
    /** Seen there by two, and no longer counted on. */
    DETAINED,
    /** No longer part of the pool. */
    GONE
  }

  final Dispatcher dispatcher;

  /** Whether this is a caller's thread, lent for one task. */
  final boolean borrowed;

  // Written under the pool's lock. The worker's own thread may read task and the times without it.
  State state = State.COMING;
  @Nullable Envelope task;
  @Nullable Envelope awaited;
  long startedAt;
  long idleSince;

  /** How long to wait for a signal when the pool has no task for it, or 0 to leave. */
  long restNanos;

  /** What a void {@code @Async} method threw, which Spring does not let through to the pool. */
  @Nullable Throwable swallowed;

  /** What this thread was before it became this worker. */
  private @Nullable Worker outer;

  private volatile @Nullable Thread thread;
  private volatile boolean signalled;
  private volatile boolean parked;
  private volatile boolean doomed;

  Worker(Dispatcher dispatcher, boolean borrowed) {
    this.dispatcher = dispatcher;
    this.borrowed = borrowed;
  }

  /** Returns the worker that this thread is, if any. */
  static @Nullable Worker current() {
    return CURRENT.get();
  }

  /** Returns this thread's place as one of the pool's own workers, beneath any that it has lent. */
  static @Nullable Worker currentOf(Dispatcher pool) {
    Worker worker = CURRENT.get();
    while (worker != null && (worker.borrowed || worker.dispatcher != pool)) {
      worker = worker.outer;
    }
    return worker;
  }

  /** Makes this thread the worker. */
  void attach() {
    outer = CURRENT.get();
    thread = Thread.currentThread();
    CURRENT.set(this);
  }

  void detach() {
    if (outer == null) {
      CURRENT.remove();
    } else {
      CURRENT.set(outer);
    }
  }

  void clearSignal() {
    signalled = false;
  }

  /** Returns whether the worker is parked, and so must also be unparked. */
  boolean signal() {
    signalled = true;
    return parked;
  }

  void unpark() {
    LockSupport.unpark(thread);
  }

  /** Waits for a signal, for at most {@code restNanos}. May return early. */
  void rest() {
    for (int i = 0; i < SPINS && !signalled; i++) {
      Thread.onSpinWait();
    }
    parked = true;
    if (!signalled) {
      LockSupport.parkNanos(dispatcher, restNanos);
    }
    parked = false;
  }

  void doom() {
    doomed = true;
  }

  synchronized void interruptIfDoomed() {
    Thread target = thread;
    if (doomed && target != null) {
      Logs.contain("Interrupting a task", target::interrupt);
    }
  }

  /** Makes sure that no interrupt from the last task is present or still to come. */
  void clearInterrupt() {
    if (doomed) {
      synchronized (this) {
        doomed = false;
      }
    }
    Thread.interrupted();
  }
}
