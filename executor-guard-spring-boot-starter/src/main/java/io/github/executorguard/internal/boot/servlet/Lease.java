package io.github.executorguard.internal.boot.servlet;

import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * A task's right to touch its caller's request and response, which the server reuses for other
 * requests once the caller returns. Thread-safe.
 *
 * <p>Every touch holds the read lock and revoking takes the write lock. So once {@link #revoke} has
 * returned, no touch is under way and none will begin. A task that ends in time keeps its lease,
 * since what it returned, such as a streaming body, may go on using the request as usual.
 */
final class Lease {
  /** Something done with the server's objects. */
  interface Touch<T extends @Nullable Object, E extends Throwable> {
    T get() throws E;
  }

  /** The same, with no result. */
  interface Action<E extends Throwable> {
    void run() throws E;
  }

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private final String task;
  private boolean revoked;
  private volatile boolean taskEnded;

  Lease(String task) {
    this.task = task;
  }

  /** Does the first while the lease holds, and the second once it is revoked. */
  <T extends @Nullable Object, E extends Throwable> T either(Touch<T, E> live, Touch<T, E> late)
      throws E {
    lock.readLock().lock();
    try {
      if (!revoked) {
        return live.get();
      }
    } finally {
      lock.readLock().unlock();
    }
    return late.get();
  }

  <T extends @Nullable Object, E extends Throwable> T get(String what, Touch<T, E> touch) throws E {
    return this.<T, E>either(
        touch,
        () -> {
          throw refusal(what);
        });
  }

  <E extends Throwable> void run(String what, Action<E> action) throws E {
    this.<Boolean, E>get(
        what,
        () -> {
          action.run();
          return true;
        });
  }

  IllegalStateException refusal(String what) {
    return new IllegalStateException(
        "%s cannot use %s: its caller has stopped waiting, and the request is over."
            .formatted(task, what));
  }

  /** Notes that the task has ended, and returns whether it did so with the lease. */
  boolean endTask() {
    return either(
        () -> {
          taskEnded = true;
          return true;
        },
        () -> false);
  }

  /** Unless the task has ended, waits for touches under way, bars others, and runs the action. */
  void revoke(Runnable lastTouch) {
    if (taskEnded) {
      return;
    }
    lock.writeLock().lock();
    try {
      if (!taskEnded) {
        revoked = true;
        lastTouch.run();
      }
    } finally {
      lock.writeLock().unlock();
    }
  }
}
