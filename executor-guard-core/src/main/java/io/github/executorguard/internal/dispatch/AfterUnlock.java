package io.github.executorguard.internal.dispatch;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What a change of the pool's state leaves to be done once the lock is released. The thread that
 * made the change does it. The pool's lock guards the fields.
 *
 * <p>Noting an action needs no memory, and one that fails does not skip the others. So a full heap
 * cannot lose a wake-up, a thread start or a task's future.
 */
final class AfterUnlock {
  private final Dispatcher dispatcher;
  private final PoolRuntime runtime;
  private final TaskChain lost = TaskChain.toComplete();

  /** Threads that have taken lost tasks from here, and have yet to hand them all on. */
  private final AtomicInteger handingOn = new AtomicInteger();

  private boolean pending;
  private @Nullable Worker toUnpark;
  private @Nullable Worker firstToStart;
  private boolean wakeTimer;
  private boolean terminated;
  private @Nullable Runnable other;
  private volatile boolean timerFailed;

  AfterUnlock(Dispatcher dispatcher, PoolRuntime runtime) {
    this.dispatcher = dispatcher;
    this.runtime = runtime;
  }

  boolean isEmpty() {
    return !pending && !timerFailed;
  }

  boolean areAllLossesHandedOn() {
    return lost.size() == 0 && handingOn.get() == 0;
  }

  void unpark(Worker worker) {
    if (toUnpark != null) {
      toUnpark.unpark(); // rare: one change wakes several workers
    }
    toUnpark = worker;
    pending = true;
  }

  void startThread(Worker worker) {
    worker.nextToStart = firstToStart;
    firstToStart = worker;
    wakeTimer(); // the timer lives as long as the workers, so it is there when memory is short
  }

  void notifyLoss(Task task) {
    lost.add(task);
    pending = true;
  }

  void wakeTimer() {
    wakeTimer = true;
    pending = true;
  }

  void onTerminated() {
    terminated = true;
    pending = true;
  }

  /** Adds a rare action. Unlike the other methods, this one may need memory. */
  void run(Runnable action) {
    Runnable earlier = other;
    other =
        earlier == null
            ? action
            : () -> {
              earlier.run();
              action.run();
            };
    pending = true;
  }

  void unlockAndRun(PoolLock lock) {
    Worker unpark = toUnpark;
    Worker start = firstToStart;
    Task firstLost = lost.removeAll();
    boolean timer = wakeTimer || timerFailed;
    boolean ended = terminated;
    Runnable action = other;
    toUnpark = null;
    firstToStart = null;
    wakeTimer = false;
    terminated = false;
    other = null;
    pending = false;
    if (firstLost != null) {
      handingOn.incrementAndGet();
    }
    lock.unlockOnly();

    if (unpark != null) {
      unpark.unpark();
    }
    if (timer) {
      timerFailed = !runtime.wakeTimer();
    }
    startThreads(start);
    if (firstLost != null) {
      handOn(firstLost);
    }
    if (ended) {
      runtime.onTerminated();
    }
    if (action != null) {
      try {
        action.run();
      } catch (OutOfMemoryError ignored) {
        // Nothing that the pool promises depends on it.
      }
    }
  }

  private void startThreads(@Nullable Worker first) {
    for (Worker worker = first; worker != null; ) {
      Worker next = worker.nextToStart;
      Task cause = worker.startedFor;
      worker.nextToStart = null;
      worker.startedFor = null;
      try {
        runtime.startThread(worker);
      } catch (Throwable failure) {
        dispatcher.onThreadStartFailure(worker, cause, failure);
      }
      worker = next;
    }
  }

  private void handOn(Task first) {
    for (Task task = first; task != null; ) {
      Task next = task.next;
      task.next = null;
      // If the task has ended meanwhile, its worker has no interrupt requested for it.
      Worker worker = task.worker;
      if (worker != null) {
        worker.interruptIfRequested();
      }
      runtime.notifyLoss(task);
      task = next;
    }
    handingOn.decrementAndGet();
  }
}
