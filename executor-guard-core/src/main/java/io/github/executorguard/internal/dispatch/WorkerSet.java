package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.settings.Bounds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The threads that work for a pool. The pool's lock guards it. Only adding a worker needs memory,
 * and if there is none, nothing is changed.
 *
 * <p>Pooled workers count towards the pool's size. The others finish what they have and leave: a
 * caller that runs a task, and a worker that was replaced.
 *
 * <p>Workers are woken one at a time: none while another is still waking, and that one wakes the
 * next if it leaves work in the queue. The last to go idle is the first woken, so that surplus
 * threads stay idle and retire.
 */
final class WorkerSet implements SingleQueue.Server {
  /** Few callbacks take this long, so the pool's size still limits the ordinary ones. */
  private static final long REPLACE_AFTER = TimeUnit.SECONDS.toNanos(1);

  /** Bounds the threads that callbacks which never return can take from the JVM. */
  private static final int MAX_REPLACED = 1024;

  private final PoolStatus status;
  private final AfterUnlock afterUnlock;

  /** The pooled workers, and then the others. */
  private final List<Worker> all = new ArrayList<>();

  private final ArrayList<Worker> idle = new ArrayList<>();
  private int size;
  private int busy;
  private int waking;
  private int stuck;
  private int largest;

  WorkerSet(PoolStatus status, AfterUnlock afterUnlock) {
    this.status = status;
    this.afterUnlock = afterUnlock;
  }

  /** Returns the number of pooled workers. They have the indexes below that. */
  int size() {
    return size;
  }

  int total() {
    return all.size();
  }

  Worker get(int index) {
    return all.get(index);
  }

  int busy() {
    return busy;
  }

  int free() {
    return size - busy - stuck;
  }

  /** Returns whether the pool's limit lets no more tasks start. */
  boolean isAtLimit() {
    return busy >= status.limit;
  }

  /** Returns the number of pooled workers that the limit lets work at once. */
  @Override
  public int usable() {
    return Math.min(size, status.limit);
  }

  /** Returns the number of free workers that the limit lets start a task. */
  @Override
  public int ready() {
    return Math.min(free(), Math.max(0, status.limit - busy));
  }

  int stuck() {
    return stuck;
  }

  int largest() {
    return largest;
  }

  /**
   * Returns whether some workers have no task, but all of those are in their last task's callbacks.
   */
  boolean allFreeAreInCallbacks() {
    return waking == 0 && idle.isEmpty() && size > busy;
  }

  List<Worker> working() {
    return all.stream().filter(WorkerSet::isWorking).toList();
  }

  List<Worker> runningKey(String key) {
    return all.stream()
        .filter(
            worker -> worker.task != null && worker.task.holdsKey && worker.task.key().equals(key))
        .toList();
  }

  /** Adds the workers that a queued task depends on, if there are some and each is waiting. */
  boolean addIfAllWaiting(Collection<Worker> target) {
    List<Worker> pooled =
        all.subList(0, size).stream()
            .filter(worker -> worker.task != null || !isAtLimit())
            .toList();
    return pooled.stream().allMatch(worker -> worker.awaited != null) && target.addAll(pooled);
  }

  /** Returns whether the worker is running a task or a callback. */
  static boolean isWorking(Worker worker) {
    return worker.state != WorkerState.IDLE && worker.state != WorkerState.WAKING;
  }

  /**
   * Marks the workers that have been in the same callbacks since the last call as stuck. If work is
   * waiting, those that have been there for long leave the pool, so that others can take their
   * place.
   */
  void checkCallbacks(boolean workWaits, long now) {
    for (int i = size - 1; i >= 0; i--) {
      Worker worker = all.get(i);
      if (worker.state == WorkerState.WORKING && worker.task == null) {
        worker.stateSince = now;
        setState(worker, WorkerState.IN_CALLBACK);
      } else if (worker.state == WorkerState.IN_CALLBACK) {
        setState(worker, WorkerState.STUCK_IN_CALLBACK);
      } else if (worker.state == WorkerState.STUCK_IN_CALLBACK
          && workWaits
          && now - worker.stateSince >= REPLACE_AFTER
          && total() - size < MAX_REPLACED) {
        unpool(worker);
      }
    }
  }

  void addPooled(Worker worker) {
    idle.ensureCapacity(size + 1);
    addUnpooled(worker);
    swap(worker.index, size);
    worker.pooled = true;
    worker.everPooled = true;
    setState(worker, WorkerState.WAKING);
    largest = Math.max(largest, ++size);
  }

  void addUnpooled(Worker worker) {
    all.add(worker);
    worker.index = all.size() - 1;
    worker.state = WorkerState.WORKING;
  }

  /** Takes a worker out of the pool's size. It leaves when it has finished what it is doing. */
  void unpool(Worker worker) {
    if (worker.pooled) {
      setState(worker, WorkerState.WORKING);
      worker.pooled = false;
      busy -= worker.task == null ? 0 : 1;
      swap(worker.index, --size);
    }
  }

  void remove(Worker worker) {
    if (worker.state != WorkerState.REMOVED) {
      unpool(worker);
      swap(worker.index, all.size() - 1);
      all.removeLast();
      worker.state = WorkerState.REMOVED;
      if (all.isEmpty()) {
        afterUnlock.wakeTimer(); // so that it ends
      }
    }
  }

  private void swap(int one, int other) {
    Collections.swap(all, one, other);
    all.get(one).index = one;
    all.get(other).index = other;
  }

  void assign(Worker worker, Task task, long now) {
    if (worker.pooled) {
      setState(worker, WorkerState.WORKING);
      busy++;
    }
    worker.task = task;
    worker.drainRound = task.spec.drainRound();
    worker.generation = task.spec.generation();
    long startedAt = task.startTimeAt(now);
    for (Task item = task; item != null; item = item.nextInBatch()) {
      item.worker = worker;
      item.setStartedAt(startedAt);
    }
  }

  /** Replaces a pooled worker's task. Its thread, which is running, never sees that it has none. */
  void reassign(Worker worker, Task task, long now) {
    busy--;
    assign(worker, task, now);
  }

  /** Frees a worker of its task. */
  void release(Worker worker) {
    worker.task = null;
    if (worker.pooled) {
      busy--;
    }
  }

  /** Decides how long a worker that got no task waits, or that it leaves. */
  void idleOrRemove(
      Worker worker, PoolProfile profile, boolean workWaits, boolean closed, long now) {
    if (worker.state != WorkerState.IDLE) {
      worker.stateSince = now;
    }
    if (!worker.pooled || size > profile.maxSize() || (closed && !workWaits)) {
      worker.idleNanos = 0;
    } else if ((!workWaits || size > status.limit) && Bounds.mayRetire(profile, size)) {
      worker.idleNanos = Math.max(0, profile.keepAlive().toNanos() - (now - worker.stateSince));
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
    switch (worker.state) {
      case WAKING -> waking--;
      case STUCK_IN_CALLBACK -> stuck--;
      case IDLE -> idle.remove(idle.lastIndexOf(worker));
      default -> {}
    }
    worker.state = state;
    switch (state) {
      case WAKING -> waking++;
      case STUCK_IN_CALLBACK -> stuck++;
      case IDLE -> {
        worker.clearSignal();
        idle.add(worker);
      }
      default -> {}
    }
  }

  /** Returns whether a worker is on its way to the queue, and may start a task there. */
  boolean hasWorkerComing() {
    return waking > 0 && !isAtLimit();
  }

  /** Returns whether a new task would have to wake a worker. */
  boolean needsWakeUp() {
    return waking == 0 && !idle.isEmpty();
  }

  /** Makes sure that a worker is on its way to the queue, unless no more may work. */
  void wakeOne() {
    if (needsWakeUp() && !isAtLimit()) {
      wakeLatest();
    }
  }

  /** Wakes every idle worker, so that it reads the pool's settings and state. */
  void wakeAll() {
    while (!idle.isEmpty()) {
      wakeLatest();
    }
  }

  private void wakeLatest() {
    Worker worker = idle.getLast();
    setState(worker, WorkerState.WAKING);
    if (worker.signal()) {
      afterUnlock.unpark(worker);
    }
  }
}
