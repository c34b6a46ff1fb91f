package io.github.executorguard;

import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import java.util.List;

/**
 * A task that a pool is running. It never shows the task's arguments.
 *
 * @param thread the name of its thread
 * @param stack the top frames of that thread; empty if the task ended while they were read
 */
public record RunningTask(
    String name, String key, String thread, long runningMillis, List<String> stack) {

  /** Returns the pool's ten longest-running tasks, longest first. It pauses each thread briefly. */
  public static List<RunningTask> longestOf(GuardedExecutor pool) {
    return ThreadPoolExecutorView.engineOf(pool).stuckTasks().longestRunning();
  }
}
