package io.github.executorguard.internal.loss;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.LossListener;
import io.github.executorguard.LostTask;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.dispatch.PoolStatus;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.TaskChain;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.threads.CallbackThreads;
import io.github.executorguard.internal.threads.PoolThreads;
import io.github.executorguard.internal.threads.PoolTimer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Calls a pool's {@link LossListener}s, on one thread of their own. No future and no submitter
 * waits behind a slow listener: the backlog is bounded, and a loss that does not fit is counted and
 * skipped.
 */
final class LossListeners {
  /** Room for a burst, on top of the longest queue, all of which can be lost at once. */
  private static final int SPARE_BACKLOG = 1024;

  /**
   * Listeners that take under a millisecond are only waiting for a processor if they fall behind.
   */
  private static final long QUICK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /**
   * How long quick listeners may go without progress, as in a garbage collection, and still be
   * waited for.
   */
  private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final List<LossListener> listeners = new CopyOnWriteArrayList<>();
  private final PoolStatus status;
  private final AtomicLong skipped;
  final CallbackThreads thread;
  private volatile @Nullable Thread calling;
  private volatile boolean warned;
  private volatile long meanNanos;
  private volatile long lastProgressAt;

  LossListeners(
      PoolStatus status,
      AtomicLong skipped,
      PoolThreads threads,
      ThreadContext context,
      PoolTimer timer) {
    this.status = status;
    this.skipped = skipped;
    this.thread =
        new CallbackThreads(
            threads.helpers("executor-guard-listeners-" + status.profile().name()),
            1,
            TaskChain.forListeners(),
            context,
            timer,
            this::call);
  }

  void add(LossListener listener) {
    listeners.add(requireNonNull(listener, "listener"));
  }

  boolean exist() {
    return !listeners.isEmpty();
  }

  /** Queues the loss. A thread that may wait does so for a moment if quick listeners are behind. */
  void offer(Task lost, boolean mayWait) {
    if (listeners.isEmpty()) {
      return;
    }
    // A listener that submits again would otherwise be called for ever.
    if (Thread.currentThread() == calling) {
      skip();
      return;
    }
    if (thread.waiting() == 0) {
      lastProgressAt = System.nanoTime();
    }
    while (mayWait
        && isFull()
        && meanNanos < QUICK_NANOS
        && System.nanoTime() - lastProgressAt < MAX_PAUSE_NANOS) {
      LockSupport.parkNanos(QUICK_NANOS / 10);
    }
    if (isFull()) {
      skip();
    } else {
      thread.add(lost);
    }
  }

  private boolean isFull() {
    return thread.waiting()
        >= (long) SPARE_BACKLOG + status.longestQueueAtLoss() + status.profile().maxSize();
  }

  private void skip() {
    skipped.incrementAndGet();
  }

  /** On the listeners' thread, since the thread that skips a loss may be the timer. */
  private void warnOnceIfSkipping() {
    if (!warned && skipped.get() > 0) {
      warned = true;
      PoolLog.warn(
          ("Pool '%s' skipped a LossListener call: the listeners are too slow, or one caused the loss itself."
                  + " The meter executor.guard.listener.skipped counts such calls.")
              .formatted(status.profile().name()));
    }
  }

  private void call(Task lost) {
    long start = System.nanoTime();
    calling = Thread.currentThread();
    try {
      MethodInvocation call = lost.asyncCall();
      LostTask event =
          new LostTask(
              status.profile().name(),
              lost.name(),
              lost.key(),
              lost.body(),
              call == null
                  ? List.of()
                  : Collections.unmodifiableList(Arrays.asList(call.getArguments())),
              lost.outcome().outcome(),
              lost.outcome().reason());
      listeners.forEach(
          listener -> UserCode.runSafely("A LossListener", () -> listener.onLoss(event)));
      warnOnceIfSkipping();
    } catch (OutOfMemoryError e) {
      skip();
    }
    calling = null;
    long end = System.nanoTime();
    lastProgressAt = end;
    // A mean of about the last 256 calls, so that one pause does not make the listeners look slow.
    long mean = meanNanos;
    meanNanos = mean + (end - start - mean) / 256;
  }
}
