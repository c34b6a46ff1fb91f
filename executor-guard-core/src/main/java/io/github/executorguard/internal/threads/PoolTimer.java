package io.github.executorguard.internal.threads;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.internal.dispatch.FullHeap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's timer thread. It keeps no schedule: each time it wakes, it asks its job how long to
 * sleep. So nothing piles up, and whatever the job fails to do is tried again. Thread-safe.
 */
public final class PoolTimer {
  /**
   * After a failure to start the thread, every change of the pool asks again. This spaces the
   * tries.
   */
  private static final long START_RETRY_NANOS = 100_000_000;

  private final ThreadFactory threads;
  private final LongSupplier job;
  private final Runnable loop = this::run;
  private volatile boolean signalled;

  @GuardedBy("this")
  private @Nullable Thread thread;

  @GuardedBy("this")
  private long nextStartAt = System.nanoTime();

  /**
   * The job returns the nanoseconds until it is next due, or a negative number to end the thread.
   */
  public PoolTimer(ThreadFactory threads, LongSupplier job) {
    this.threads = threads;
    this.job = job;
  }

  /** Returns the earlier of two delays that a job returned. */
  public static long earlier(long one, long other) {
    return one < 0 || other < 0 ? Math.max(one, other) : Math.min(one, other);
  }

  /** Has the job run soon. Returns false if the thread could not be started. Never throws. */
  @CanIgnoreReturnValue
  public synchronized boolean wake() {
    signalled = true;
    if (thread != null) {
      LockSupport.unpark(thread);
    } else if (System.nanoTime() - nextStartAt >= 0) {
      try {
        Thread started = threads.newThread(loop);
        started.start();
        thread = started;
      } catch (Throwable e) {
        nextStartAt = System.nanoTime() + START_RETRY_NANOS;
      }
    }
    return thread != null;
  }

  private void run() {
    while (true) {
      signalled = false;
      long delay;
      try {
        delay = job.getAsLong();
      } catch (Throwable e) {
        delay = FullHeap.RETRY_NANOS;
      }
      if (delay < 0 && tryEnd()) {
        return;
      }
      Thread.interrupted();
      if (delay > 0 && !signalled) {
        LockSupport.parkNanos(this, delay);
      }
    }
  }

  private synchronized boolean tryEnd() {
    if (!signalled) {
      thread = null;
    }
    return thread == null;
  }
}
