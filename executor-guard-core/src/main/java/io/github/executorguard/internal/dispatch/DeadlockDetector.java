package io.github.executorguard.internal.dispatch;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Ends a deadlock among workers that wait for each other's tasks, within one pool or across
 * several.
 *
 * <p>A worker that waits without a time limit notes the task, and then follows the waits. A running
 * task depends on its worker. A queued task depends on any one worker of its pool, or of its key.
 * If every worker that can be reached in this way is itself waiting, none will ever go on. Then one
 * of the pools grows, if it is below its maximum size. Otherwise the newest of the queued tasks
 * fails.
 *
 * <p>Each pool is read under its own lock, one after the other. So the waits are followed twice: if
 * both passes find the same ones, they all stood at one moment between the passes.
 */
final class DeadlockDetector {
  /**
   * The last worker to wait finds a deadlock at once. This covers one that a resize causes later.
   */
  private static final long RECHECK_SECONDS = 1;

  private DeadlockDetector() {}

  /** On a worker, waits until the stage's task has ended. On any other thread, returns at once. */
  static void await(TaskStage<?> stage) throws InterruptedException {
    Worker waiter = stage.isDone() ? null : Worker.current();
    if (waiter == null) {
      return;
    }
    try {
      for (Task task = stage.pendingTask();
          task != null && !stage.isDone();
          task = stage.pendingTask()) {
        setAwaited(waiter, task);
        if (!Thread.currentThread().isInterrupted()) {
          resolveIfDeadlocked(waiter);
        }
        try {
          var _ = stage.get(RECHECK_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | CancellationException | TimeoutException ignored) {
          // The caller reads the result, and a timeout only starts the next check.
        }
      }
    } finally {
      setAwaited(waiter, null);
    }
  }

  /** A worker that runs another pool's task as its caller is waiting in both pools. */
  private static void setAwaited(Worker innermost, @Nullable Task task) {
    for (Worker worker = innermost; worker != null; worker = worker.outer) {
      worker.awaited = task;
    }
  }

  private static void resolveIfDeadlocked(Worker start) {
    Map<Worker, Task> waits = followWaits(start);
    if (!waits.isEmpty()) {
      confirmAndResolve(start, waits);
    }
  }

  /** One at a time: several workers may find the same deadlock, and only one may act on it. */
  private static synchronized void confirmAndResolve(Worker start, Map<Worker, Task> waits) {
    if (!waits.equals(followWaits(start))) {
      return;
    }
    List<Task> queued =
        waits.values().stream()
            .filter(task -> task.dispatcher().isQueued(task))
            .sorted(
                Comparator.<Task>comparingLong(task -> task.submittedAt)
                    .thenComparingLong(task -> task.sequence())
                    .reversed())
            .toList();
    if (!queued.isEmpty()
        && queued.stream().noneMatch(task -> task.dispatcher().tryAddWorkerFor(task))) {
      queued.getFirst().dispatcher().dropDeadlocked(queued.getFirst());
    }
  }

  /** Returns each worker that can be reached with its awaited task, or nothing if one can go on. */
  private static Map<Worker, Task> followWaits(Worker start) {
    Map<Worker, Task> waits = new HashMap<>();
    Set<Dispatcher> poolsSeen = new HashSet<>();
    Deque<Worker> toVisit = new ArrayDeque<>(List.of(start));
    for (Worker worker = toVisit.poll(); worker != null; worker = toVisit.poll()) {
      Task task = worker.awaited;
      if (task == null) {
        return Map.of();
      }
      if (waits.put(worker, task) == null
          && !task.dispatcher().addWaitingWorkers(task, toVisit, poolsSeen)) {
        return Map.of();
      }
    }
    return Collections.unmodifiableMap(waits);
  }
}
