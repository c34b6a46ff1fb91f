package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.internal.logging.PoolLog;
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

  /** Whether this is a caller's thread, which runs one task and is never interrupted. */
  final boolean isCaller;

  // Written under the pool's lock. The worker's own thread may read them without it.

  /** Whether it counts towards the pool's size. One that does not takes no further task. */
  boolean pooled;

  /** Whether it has ever counted towards that size. */
  boolean everPooled;

  /** Its place in the list of the {@link WorkerSet} that holds it. */
  int index;

  WorkerState state = WorkerState.WAKING;
  @Nullable Task task;

  /** The drain round of its task, or of the last one while that task's callbacks run. */
  int drainRound;

  /** The generation of that task. */
  int generation;

  /** When it went idle, or was first seen in a callback. */
  long stateSince;

  /** How long to wait for a signal when the pool has no task for it. */
  long idleNanos;

  /** How many of the {@link ClaimBuffer}'s tasks it knows to be claimed. Its own thread uses it. */
  long claimsSeen;

  // Used until its thread is started.
  @Nullable Task startedFor;
  @Nullable Worker nextToStart;

  /** The task for which this thread waits without a time limit, in any pool. */
  volatile @Nullable Task awaited;

  /** Whether its task is closing the application, so that the close must not wait for it. */
  volatile boolean closingApplication;

  /** What this thread was before it became this worker. */
  @Nullable Worker outer;

  private RunningTasks.@Nullable Entry entry;
  private volatile @Nullable Thread thread;
  private volatile boolean signalled;
  private volatile boolean parked;
  private volatile boolean interruptRequested;

  @GuardedBy("this")
  private @Nullable Object interruptDeferredBy;

  @GuardedBy("this")
  private boolean interruptWithheld;

  public Worker(Dispatcher dispatcher, boolean isCaller) {
    this.dispatcher = dispatcher;
    this.isCaller = isCaller;
  }

  /** Returns the worker that this thread is, if any. */
  public static @Nullable Worker current() {
    return CURRENT.get();
  }

  /**
   * Returns this thread's worker if it is running a task of the pool, or is one of its own threads.
   */
  public static @Nullable Worker currentOf(Dispatcher pool) {
    Worker innermost = CURRENT.get();
    for (Worker worker = innermost; worker != null; worker = worker.outer) {
      if (worker.dispatcher == pool && (worker == innermost || !worker.isCaller)) {
        return worker;
      }
    }
    return null;
  }

  /** Returns the worker that may interrupt this thread, if it is one of a pool's own. */
  public static @Nullable Worker ownerOfThread() {
    Worker worker = CURRENT.get();
    while (worker != null && worker.isCaller) {
      worker = worker.outer;
    }
    return worker;
  }

  /** Makes this thread the worker. */
  public void attach() {
    if (entry == null) {
      entry = dispatcher.running().add();
    }
    outer = CURRENT.get();
    thread = Thread.currentThread();
    CURRENT.set(this);
  }

  public void detach() {
    dispatcher.running().remove(requireNonNull(entry));
    if (outer == null) {
      CURRENT.remove();
    } else {
      CURRENT.set(outer);
    }
  }

  public boolean isCaller() {
    return isCaller;
  }

  public @Nullable Thread thread() {
    return thread;
  }

  /** While it runs a claimed task, this may be an earlier one: see {@link Task#isClaimable}. */
  public @Nullable Task task() {
    return task;
  }

  /** Returns null until its thread has started. */
  public RunningTasks.@Nullable Entry entry() {
    return entry;
  }

  public int generation() {
    return generation;
  }

  public int drainRound() {
    return drainRound;
  }

  /** Returns the time left to its task, which must have a deadline. */
  public long timeLeft() {
    return requireNonNull(task).timeLeft(dispatcher.now());
  }

  public boolean isRemoved() {
    return state == WorkerState.REMOVED;
  }

  /** Returns whether it waits for a task that is closing the application. */
  public boolean awaitsClosingTask() {
    Task other = awaited;
    Worker runner = other == null ? null : other.worker;
    return runner != null && runner.closingApplication;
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
    interruptRequested = !isCaller && !closingApplication;
  }

  synchronized void interruptIfRequested() {
    Thread target = thread;
    interruptWithheld = interruptRequested && interruptDeferredBy != null;
    if (interruptRequested && !interruptWithheld && target != null) {
      try {
        target.interrupt();
      } catch (Throwable e) {
        // An interrupt closes the channel that the task is using, which may throw.
        PoolLog.error("Interrupting a task threw", e);
      }
    }
  }

  /** Keeps the pool's interrupt from this thread until the same owner allows it. */
  public synchronized void deferInterrupt(Object owner) {
    interruptDeferredBy = owner;
  }

  /** Ends the owner's deferral, and delivers an interrupt that waited. Any thread may call it. */
  public synchronized void allowInterrupt(Object owner) {
    if (owner.equals(interruptDeferredBy)) {
      interruptDeferredBy = null;
      if (interruptWithheld) {
        interruptIfRequested();
      }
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
