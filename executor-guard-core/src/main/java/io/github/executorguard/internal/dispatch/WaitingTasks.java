package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolReport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pool's queue, which decides what starts next. The pool's lock guards it. Only {@link #add}
 * needs memory.
 */
interface WaitingTasks {
  void configure(PoolProfile profile);

  int size();

  /** Returns how many could start now if there were threads. The others wait for their key. */
  int startable();

  /**
   * Returns whether the task's key may have one more task, given this many threads that are not
   * busy.
   */
  boolean hasShareFor(Task task, int unusedThreads);

  /** Adds a task. If there is no memory for that, nothing is changed. */
  void add(Task task, boolean startedThread);

  /**
   * Makes it possible to add tasks like this one later with no decision and no memory, if it can
   * be.
   */
  boolean prepareToBuffer(Task example);

  /** Returns whether the next task to start is {@linkplain Task#isClaimable claimable}. */
  default boolean hasClaimable() {
    return false;
  }

  /** Copies that task and those after it, as far as they are claimable and there is room. */
  default void copyClaimable(@Nullable Task[] target) {}

  /** Adds the task in place of an older one, if the settings allow. Returns whether it did. */
  boolean replaceOldest(Task task, int aboutToStart, OutcomeRecorder outcomes);

  /** Removes the task if it is here. */
  void remove(Task task);

  /**
   * Removes and returns the task or batch to run next. It drops those that are not worth starting.
   */
  @Nullable Task take(long now, OutcomeRecorder outcomes);

  void onRunEnd(Task task, long now);

  /** Returns a task that is at the head of the queue, or of some key's part of it. */
  @Nullable Task peek();

  @Nullable Task earliestDeadline();

  /** Returns whether the task waits for its key's running tasks, and not for a thread. */
  boolean waitsForKey(Task task);

  boolean hasTaskBefore(int drainRound);

  List<Task> toList();

  /** Returns at most this many of the keys that hold the most of the threads and the queue. */
  List<PoolReport.KeyUsage> busiestKeys(int max, long now);
}
