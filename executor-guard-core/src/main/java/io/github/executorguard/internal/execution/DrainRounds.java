package io.github.executorguard.internal.execution;

import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.Worker;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.SchedulingAwareRunnable;

/**
 * Decides which tasks a closing context waits for before it stops the next bean. Thread-safe.
 *
 * <p>The context cannot wait until its pools are idle: a bean that is still running may keep them
 * busy for ever. So it drains in rounds. A round waits for the tasks accepted before it began, for
 * the tasks that those submit, and for what a bean submits while it stops.
 */
public final class DrainRounds {
  /** Longer than the chain of stages that one piece of work usually is. */
  private static final int MAX_GENERATIONS = 10;

  /** A longer chain is still waited for while that costs no more than this. */
  private static final long MIN_CHAIN_WAIT = TimeUnit.SECONDS.toNanos(1);

  private volatile boolean beansAreStarting;
  private volatile long firstRoundAt;
  private volatile int round;
  private volatile @Nullable Thread closingThread;

  public void setBeansAreStarting(boolean starting) {
    beansAreStarting = starting;
  }

  /**
   * Begins the next round, on the closing thread. It waits for tasks whose round is below the
   * result.
   */
  public synchronized int beginRound() {
    closingThread = Thread.currentThread();
    if (round == 0) {
      firstRoundAt = System.nanoTime();
    }
    int next = round + 1;
    round = next;
    return next;
  }

  /** A listener container, for example, submits a loop when it starts and ends it when it stops. */
  boolean mayBeLoop(Object body) {
    return beansAreStarting || (body instanceof SchedulingAwareRunnable task && task.isLongLived());
  }

  /** Returns the worker from which a task that this thread submits inherits its round, if any. */
  @Nullable Worker parentOfNewTask() {
    Worker worker = round == 0 ? null : Worker.current();
    Task running = worker == null ? null : worker.task();
    return running != null && running.mayBeLoop() ? null : worker;
  }

  /** Returns the round of a task that this thread is submitting. */
  int roundOf(@Nullable Worker parent, int generation) {
    if (parent == null) {
      return Thread.currentThread() == closingThread ? 0 : round;
    }
    // A task that keeps submitting itself may go on until its owner is stopped, so no round waits
    // for it.
    boolean endless =
        generation > MAX_GENERATIONS && System.nanoTime() - firstRoundAt > MIN_CHAIN_WAIT;
    return endless ? Integer.MAX_VALUE : parent.drainRound();
  }
}
