package io.github.executorguard.internal.execution;

import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.Worker;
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
  private volatile boolean beansAreStarting;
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
    int next = round + 1;
    round = next;
    return next;
  }

  /** A listener container, for example, submits a loop when it starts and ends it when it stops. */
  boolean mayBeLoop(Object body) {
    return beansAreStarting || (body instanceof SchedulingAwareRunnable task && task.isLongLived());
  }

  /** Returns the round of a task that this thread is submitting. */
  int roundOf(Task task) {
    int current = round;
    if (current == 0 || Thread.currentThread() == closingThread) {
      return 0;
    }
    Worker parent = Worker.current();
    return parent == null || isEndless(parent.task(), task) ? current : parent.drainRound();
  }

  /** A loop, or a task that submits itself again, may go on until its owner is stopped. */
  private static boolean isEndless(@Nullable Task parent, Task child) {
    return parent != null
        && (parent.mayBeLoop()
            || (parent.body().getClass() == child.body().getClass()
                && parent.name().equals(child.name())));
  }
}
