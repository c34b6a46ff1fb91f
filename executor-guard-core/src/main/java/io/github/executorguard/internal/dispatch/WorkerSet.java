package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.settings.Bounds;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers, and the callers that are running one of its tasks. The pool's lock guards it.
 *
 * <p>Workers are woken one at a time: none while another is still waking, and that one wakes the
 * next if it leaves work in the queue. The last to go idle is the first woken, so that surplus
 * threads stay idle and retire.
 */
final class WorkerSet {
  private final PoolLock lock;
  private final Set<Worker> workers = new HashSet<>();
  private final Set<Worker> callers = new HashSet<>();
  private final Deque<Worker> idle = new ArrayDeque<>();
  private int size;
  private int busy;
  private int waking;
  private int stuck;
  private int awaiting;
  private int largest;

  WorkerSet(PoolLock lock) {
    this.lock = lock;
  }

  int size() {
    return size;
  }

  int busy() {
    return busy;
  }

  int free() {
    return size - busy - stuck;
  }

  int stuck() {
    return stuck;
  }

  /** Returns whether there are free workers, but all are still in their last task's callbacks. */
  boolean allFreeAreInCallbacks() {
    return waking == 0 && idle.isEmpty() && free() > 0;
  }

  /** Marks the workers that have been in the same callbacks since the last call as stuck. */
  void markStuckCallbacks() {
    for (Worker worker : workers) {
      if (worker.state == WorkerState.IN_CALLBACK) {
        setState(worker, WorkerState.STUCK_IN_CALLBACK);
      } else if (worker.state == WorkerState.WORKING && worker.task == null) {
        setState(worker, WorkerState.IN_CALLBACK);
      }
    }
  }

  boolean isEmpty() {
    return size == 0 && callers.isEmpty();
  }

  int largest() {
    return largest;
  }

  void add(Worker worker) {
    if (worker.isCaller) {
      callers.add(worker);
    } else {
      workers.add(worker);
      waking++;
      largest = Math.max(largest, ++size);
    }
  }

  void remove(Worker worker) {
    if (worker.isCaller) {
      callers.remove(worker);
    } else if (workers.remove(worker)) {
      setState(worker, WorkerState.REMOVED);
      size--;
    }
  }

  void assign(Worker worker, Task task, long now) {
    if (!worker.isCaller) {
      setState(worker, WorkerState.WORKING);
      busy++;
    }
    worker.task = task;
    // The time may have been read before the task arrived.
    worker.startedAt = now - task.submittedAt < 0 ? task.submittedAt : now;
    for (Task item = task; item != null; item = item.next) {
      item.worker = worker;
    }
  }

  /** Frees a worker of its task, or removes a caller. */
  void release(Worker worker) {
    worker.task = null;
    if (worker.isCaller) {
      remove(worker);
    } else {
      busy--;
    }
  }

  /** Decides how long a worker that got no task waits, or that it leaves. */
  void idleOrRemove(
      Worker worker, PoolProfile profile, boolean workWaits, boolean closed, long now) {
    if (worker.state != WorkerState.IDLE) {
      worker.idleSince = now;
    }
    if (size > profile.maxSize() || (closed && !workWaits)) {
      worker.idleNanos = 0;
    } else if (!workWaits && Bounds.mayRetire(profile, size)) {
      worker.idleNanos = Math.max(0, profile.keepAlive().toNanos() - (now - worker.idleSince));
    } else {
      worker.idleNanos = Long.MAX_VALUE;
    }
    if (worker.idleNanos == 0) {
      remove(worker);
    } else {
      setState(worker, WorkerState.IDLE);
    }
  }

  private void setState(Worker worker, WorkerState state) {
    if (worker.state == state) {
      return;
    }
    if (worker.state == WorkerState.WAKING) {
      waking--;
    } else if (worker.state == WorkerState.STUCK_IN_CALLBACK) {
      stuck--;
    } else if (worker.state == WorkerState.IDLE) {
      // One that leaves by itself has been idle longest; one that is woken is on top.
      if (idle.peekFirst() == worker) {
        idle.removeFirst();
      } else {
        idle.removeLastOccurrence(worker);
      }
    }
    worker.state = state;
    if (state == WorkerState.WAKING) {
      waking++;
    } else if (state == WorkerState.STUCK_IN_CALLBACK) {
      stuck++;
    } else if (state == WorkerState.IDLE) {
      worker.clearSignal();
      idle.addFirst(worker);
    }
  }

  /** Returns whether a new task would have to wake a worker. */
  boolean needsWakeUp() {
    return waking == 0 && !idle.isEmpty();
  }

  /** Makes sure that a worker is on its way to the queue, unless all are working. */
  void wakeOne() {
    if (needsWakeUp()) {
      wake(idle.getFirst());
    }
  }

  /** Wakes every idle worker, so that it reads the pool's settings and state. */
  void wakeAll() {
    while (!idle.isEmpty()) {
      wake(idle.getFirst());
    }
  }

  private void wake(Worker worker) {
    setState(worker, WorkerState.WAKING);
    if (worker.signal()) {
      lock.defer(worker::unpark);
    }
  }

  /** Returns whether no thread is running a task or a callback. */
  boolean areAllIdle() {
    return idle.size() + waking == size && callers.isEmpty();
  }

  /** Returns the threads whose task has no outcome yet. */
  List<Worker> running() {
    List<Worker> running = new ArrayList<>();
    for (Set<Worker> group : List.of(workers, callers)) {
      for (Worker worker : group) {
        if (worker.task != null && worker.task.outcome == null) {
          running.add(worker);
        }
      }
    }
    return running;
  }

  void setAwaited(Worker worker, @Nullable Task awaited) {
    awaiting += (awaited == null ? 0 : 1) - (worker.awaited == null ? 0 : 1);
    worker.awaited = awaited;
  }

  /**
   * If every worker waits for an unsettled task of this pool, returns the newest of those tasks
   * that is queued. No worker is left to run it.
   */
  @Nullable Task findDeadlockedTask() {
    if (awaiting < size) {
      return null;
    }
    Task newest = null;
    for (Worker worker : workers) {
      Task awaited = worker.awaited;
      if (awaited == null
          || awaited.outcome != null
          || (awaited.worker != null && awaited.worker.isCaller)) {
        return null;
      }
      if (awaited.list != null && (newest == null || awaited.sequence > newest.sequence)) {
        newest = awaited;
      }
    }
    return newest;
  }
}
