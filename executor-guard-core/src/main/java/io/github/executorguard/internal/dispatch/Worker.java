package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.logging.UserCode;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One thread's state in a pool: what it runs, and how it is woken and interrupted.
 *
 * <p>An interrupt meant for one task must not reach the next. The pool sets {@code
 * interruptRequested} under its lock. It interrupts later, under the worker's monitor and only if
 * the flag is still set. The worker clears the flag under that monitor, and then its interrupt
 * status, before it takes more work.
 */
public final class Worker {
  private static final ThreadLocal<@Nullable Worker> CURRENT = new ThreadLocal<>();

  /**
   * Waking a parked thread costs microseconds, so an idle worker first spins for about that long.
   */
  private static final int SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 128 : 0;

  final Dispatcher dispatcher;

  /** Whether this is a caller's thread, which runs one task. */
  final boolean isCaller;

  // Written under the pool's lock. The worker's own thread may read task and the times without it.
  WorkerState state = WorkerState.WAKING;
  @Nullable Task task;
  @Nullable Task awaited;
  long startedAt;
  long idleSince;

  /** How long to wait for a signal when the pool has no task for it, or 0 to leave. */
  long idleNanos;

  /** What a void {@code @Async} method threw, which Spring does not let through to the pool. */
  private @Nullable Throwable asyncFailure;

  /** What this thread was before it became this worker. */
  private @Nullable Worker outer;

  private volatile @Nullable Thread thread;
  private volatile boolean signalled;
  private volatile boolean parked;
  private volatile boolean interruptRequested;

  public Worker(Dispatcher dispatcher, boolean isCaller) {
    this.dispatcher = dispatcher;
    this.isCaller = isCaller;
  }

  /** Returns the worker that this thread is, if any. */
  public static @Nullable Worker current() {
    return CURRENT.get();
  }

  /**
   * Returns this thread as one of the pool's own workers, even while it runs a task as a caller.
   */
  public static @Nullable Worker currentOf(Dispatcher pool) {
    Worker worker = CURRENT.get();
    while (worker != null && (worker.isCaller || worker.dispatcher != pool)) {
      worker = worker.outer;
    }
    return worker;
  }

  /** Makes this thread the worker. */
  public void attach() {
    outer = CURRENT.get();
    thread = Thread.currentThread();
    CURRENT.set(this);
  }

  public void detach() {
    if (outer == null) {
      CURRENT.remove();
    } else {
      CURRENT.set(outer);
    }
  }

  public boolean isCaller() {
    return isCaller;
  }

  public @Nullable Task task() {
    return task;
  }

  public long startedAt() {
    return startedAt;
  }

  /** Returns the time left to its task, which must have a timeout. */
  public long timeLeft() {
    return requireNonNull(task).timeLeft(dispatcher.now());
  }

  public boolean belongsTo(Dispatcher pool) {
    return dispatcher == pool;
  }

  public boolean isRemoved() {
    return state == WorkerState.REMOVED;
  }

  public void setAsyncFailure(Throwable failure) {
    asyncFailure = failure;
  }

  public @Nullable Throwable takeAsyncFailure() {
    Throwable failure = asyncFailure;
    asyncFailure = null;
    return failure;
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

  /** Waits for a signal, for at most {@code idleNanos}. May return early. */
  public void awaitSignal() {
    for (int i = 0; i < SPINS && !signalled; i++) {
      Thread.onSpinWait();
    }
    parked = true;
    if (!signalled) {
      LockSupport.parkNanos(dispatcher, idleNanos);
    }
    parked = false;
  }

  void requestInterrupt() {
    interruptRequested = true;
  }

  synchronized void interruptIfRequested() {
    Thread target = thread;
    if (interruptRequested && target != null) {
      UserCode.runSafely("Interrupting a task", target::interrupt);
    }
  }

  /** Makes sure that no interrupt from the last task is present or still to come. */
  public void clearInterrupt() {
    if (interruptRequested) {
      synchronized (this) {
        interruptRequested = false;
      }
    }
    Thread.interrupted();
  }
}
