package io.github.executorguard.internal.threads;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.context.ThreadState;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.TaskChain;
import io.github.executorguard.internal.logging.PoolLog;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs an action, which calls the application's code, for each of a stream of settled tasks. Adding
 * a task needs no memory and never waits. Thread-safe.
 *
 * <p>One thread serves quick actions. While tasks wait, the pool's timer calls {@link #supervise}.
 * If the threads are hardly getting on, it doubles their number, up to a limit. So a slow action
 * delays the others by a few milliseconds. The timer also starts a thread again after a failure.
 */
public final class CallbackThreads {
  /**
   * How long a slow action may delay the others. A shorter time would mistake a busy CPU for one.
   */
  private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Long enough to reuse a thread within a burst of losses, and an idle pool soon has none. */
  private static final long KEEP_ALIVE_MILLIS = 2_000;

  private final ThreadFactory factory;
  private final int maxThreads;
  private final ThreadContext context;
  private final PoolTimer timer;
  private final Consumer<Task> action;
  private final Runnable loop = this::run;
  private final Set<Thread> live = ConcurrentHashMap.newKeySet();

  /** How many of the threads are closing the application. */
  private volatile int closing;

  @GuardedBy("this")
  private final TaskChain pending;

  @GuardedBy("this")
  private int threads;

  @GuardedBy("this")
  private int running;

  @GuardedBy("this")
  private int takenSinceCheck;

  @GuardedBy("this")
  private boolean supervised;

  @GuardedBy("this")
  private long nextCheckAt;

  @GuardedBy("this")
  private boolean keepIdleThreads = true;

  public CallbackThreads(
      ThreadFactory factory,
      int maxThreads,
      TaskChain pending,
      ThreadContext context,
      PoolTimer timer,
      Consumer<Task> action) {
    this.factory = factory;
    this.maxThreads = maxThreads;
    this.pending = pending;
    this.context = context;
    this.timer = timer;
    this.action = action;
  }

  public void add(Task task) {
    boolean isFirstThread;
    boolean needsTimer;
    synchronized (this) {
      pending.add(task);
      notify();
      isFirstThread = threads == 0;
      threads += isFirstThread ? 1 : 0;
      needsTimer = !supervised;
      if (needsTimer) {
        supervised = true;
        takenSinceCheck = 0;
        nextCheckAt = System.nanoTime() + CHECK_NANOS;
      }
    }
    if (isFirstThread) {
      startThread();
    }
    if (needsTimer && !timer.wake()) {
      synchronized (this) {
        supervised = false; // so that the next task tries again
      }
    }
  }

  public synchronized int waiting() {
    return pending.size();
  }

  public synchronized boolean isIdle() {
    return pending.size() == 0 && running == 0;
  }

  /**
   * Notes the threads that are closing the application, so that the close does not wait for them.
   */
  public void excludeFromClose(Predicate<Thread> isClosing) {
    closing = (int) live.stream().filter(isClosing).count();
  }

  /** As {@link #isIdle}, but leaves out those threads, and what only they could run. */
  public synchronized boolean isDrained() {
    return running <= closing && (pending.size() == 0 || closing == maxThreads);
  }

  public synchronized void endIdleThreads() {
    keepIdleThreads = false;
    notifyAll();
  }

  /**
   * Starts threads if need be, and returns the nanoseconds until the next call, or -1 if none is
   * needed.
   */
  public long supervise() {
    int wanted;
    synchronized (this) {
      long left = nextCheckAt - System.nanoTime();
      if (!supervised || left > 0) {
        return supervised ? left : -1;
      }
      supervised = pending.size() > 0;
      boolean slow = running == threads && takenSinceCheck <= threads;
      wanted =
          slow ? Math.min(Math.min(Math.max(1, threads), pending.size()), maxThreads - threads) : 0;
      threads += wanted;
      takenSinceCheck = 0;
      nextCheckAt = System.nanoTime() + CHECK_NANOS;
    }
    for (int i = 0; i < wanted; i++) {
      startThread();
    }
    return CHECK_NANOS;
  }

  /**
   * Runs the waiting actions on this thread if no other could be started. Late is better than
   * never.
   */
  public void runHereIfNoThread() {
    for (Task task = takeIfNoThread(); task != null; task = takeIfNoThread()) {
      runAction(task, null);
    }
  }

  private synchronized @Nullable Task takeIfNoThread() {
    return threads == 0 ? poll() : null;
  }

  private void startThread() {
    try {
      factory.newThread(loop).start();
    } catch (Throwable e) {
      synchronized (this) {
        threads--;
      }
    }
  }

  private void run() {
    try {
      live.add(Thread.currentThread());
      ThreadState empty = context.saveEmpty();
      for (Task task = take(); task != null; task = take()) {
        runAction(task, empty);
      }
    } catch (Throwable e) {
      synchronized (this) {
        threads--; // the timer starts another if tasks wait
      }
    } finally {
      live.remove(Thread.currentThread());
    }
  }

  private void runAction(Task task, @Nullable ThreadState empty) {
    try {
      action.accept(task);
    } finally {
      try {
        Thread.interrupted();
        if (empty != null && empty.restore()) {
          PoolLog.error(
              "A callback or a listener left a transaction open. It was rolled back.", null);
        }
      } finally {
        synchronized (this) {
          running--;
        }
      }
    }
  }

  /** Returns the next task, or null once this thread is to end. */
  @SuppressWarnings("WaitNotInLoop") // a spurious wake-up only ends the thread early
  private synchronized @Nullable Task take() throws InterruptedException {
    if (pending.size() == 0 && keepIdleThreads) {
      wait(KEEP_ALIVE_MILLIS);
    }
    Task task = poll();
    threads -= task == null ? 1 : 0;
    return task;
  }

  @GuardedBy("this")
  private @Nullable Task poll() {
    Task task = pending.poll();
    if (task != null) {
      running++;
      takenSinceCheck++;
    }
    return task;
  }
}
