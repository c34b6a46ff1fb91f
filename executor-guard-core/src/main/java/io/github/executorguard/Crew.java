package io.github.executorguard;

import io.github.executorguard.Worker.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers, and the callers that have lent it their threads. The pool's lock guards it.
 *
 * <p>Workers are woken one at a time: none while another is still on its way to the queue, and that
 * one wakes the next if it leaves work behind. The last to go idle is the first woken, so that
 * surplus threads stay idle and retire.
 */
final class Crew {
  private final PoolLock lock;
  private final Set<Worker> workers = new HashSet<>();
  private final Set<Worker> borrowed = new HashSet<>();
  private final Deque<Worker> idle = new ArrayDeque<>();
  private int size;
  private int busy;
  private int coming;
  private int detained;
  private int awaiting;
  private int largest;

  Crew(PoolLock lock) {
    this.lock = lock;
  }

  int size() {
    return size;
  }

  int busy() {
    return busy;
  }

  int free() {
    return size - busy - detained;
  }

  int detained() {
    return detained;
  }

  /** Whether the only workers to come for a new task are those in their last task's callbacks. */
  boolean reliesOnCallbacksEnding() {
    return coming == 0 && idle.isEmpty() && free() > 0;
  }

  /** Stops counting on the workers that have been in the same callbacks since the last call. */
  void noteSlowCallbacks() {
    for (Worker worker : workers) {
      if (worker.state == State.LINGERING) {
        setState(worker, State.DETAINED);
      } else if (worker.state == State.WORKING && worker.task == null) {
        setState(worker, State.LINGERING);
      }
    }
  }

  boolean isEmpty() {
    return size == 0 && borrowed.isEmpty();
  }

  int largest() {
    return largest;
  }

  void add(Worker worker) {
    if (worker.borrowed) {
      borrowed.add(worker);
    } else {
      workers.add(worker);
      coming++;
      largest = Math.max(largest, ++size);
    }
  }

  void remove(Worker worker) {
    if (worker.borrowed) {
      borrowed.remove(worker);
    } else if (workers.remove(worker)) {
      setState(worker, State.GONE);
      size--;
    }
  }

  void assign(Worker worker, Envelope task, long now) {
    if (!worker.borrowed) {
      setState(worker, State.WORKING);
      busy++;
    }
    worker.task = task;
    // The time may have been read before the task arrived.
    worker.startedAt = now - task.submittedAt < 0 ? task.submittedAt : now;
    for (Envelope envelope = task; envelope != null; envelope = envelope.next) {
      envelope.worker = worker;
    }
  }

  /** Frees a worker of its task, or gives a borrowed thread back. */
  void release(Worker worker) {
    worker.task = null;
    if (worker.borrowed) {
      remove(worker);
    } else {
      busy--;
    }
  }

  /** Decides how long a worker that got no task waits, or that it leaves. */
  void rest(Worker worker, PoolProfile profile, boolean workWaits, boolean closed, long now) {
    if (worker.state != State.IDLE) {
      worker.idleSince = now;
    }
    if (size > profile.maxSize() || (closed && !workWaits)) {
      worker.restNanos = 0;
    } else if (!workWaits && Admission.mayRetire(profile, size)) {
      worker.restNanos = Math.max(0, profile.keepAlive().toNanos() - (now - worker.idleSince));
    } else {
      worker.restNanos = Long.MAX_VALUE;
    }
    if (worker.restNanos == 0) {
      remove(worker);
    } else {
      setState(worker, State.IDLE);
    }
  }

  private void setState(Worker worker, State state) {
    if (worker.state == state) {
      return;
    }
    if (worker.state == State.COMING) {
      coming--;
    } else if (worker.state == State.DETAINED) {
      detained--;
    } else if (worker.state == State.IDLE) {
      // One that leaves by itself has been idle longest; one that is woken is on top.
      if (idle.peekFirst() == worker) {
        idle.removeFirst();
      } else {
        idle.removeLastOccurrence(worker);
      }
    }
    worker.state = state;
    if (state == State.COMING) {
      coming++;
    } else if (state == State.DETAINED) {
      detained++;
    } else if (state == State.IDLE) {
      worker.clearSignal();
      idle.addFirst(worker);
    }
  }

  /** Whether a new task would have to wake a worker. */
  boolean needsSummons() {
    return coming == 0 && !idle.isEmpty();
  }

  /** Makes sure that a worker is on its way to the queue, unless all are working. */
  void summonOne() {
    if (needsSummons()) {
      wake(idle.getFirst());
    }
  }

  /** Has every idle worker look again at the pool's settings and state. */
  void wakeAll() {
    while (!idle.isEmpty()) {
      wake(idle.getFirst());
    }
  }

  private void wake(Worker worker) {
    setState(worker, State.COMING);
    if (worker.signal()) {
      lock.defer(worker::unpark);
    }
  }

  /** Whether no thread is running a task or a callback. */
  boolean isAtRest() {
    return idle.size() + coming == size && borrowed.isEmpty();
  }

  /** Returns the threads whose task has no outcome yet. */
  List<Worker> running() {
    List<Worker> running = new ArrayList<>();
    for (Set<Worker> group : List.of(workers, borrowed)) {
      for (Worker worker : group) {
        if (worker.task != null && worker.task.fate == null) {
          running.add(worker);
        }
      }
    }
    return running;
  }

  void setAwaited(Worker worker, @Nullable Envelope awaited) {
    awaiting += (awaited == null ? 0 : 1) - (worker.awaited == null ? 0 : 1);
    worker.awaited = awaited;
  }

  /**
   * If every worker waits for an unsettled task of this pool, returns the newest of those tasks
   * that is queued. No worker is left to run it.
   */
  @Nullable Envelope deadlocked() {
    if (awaiting < size) {
      return null;
    }
    Envelope newest = null;
    for (Worker worker : workers) {
      Envelope awaited = worker.awaited;
      if (awaited == null
          || awaited.fate != null
          || (awaited.worker != null && awaited.worker.borrowed)) {
        return null;
      }
      if (awaited.lane != null && (newest == null || awaited.sequence > newest.sequence)) {
        newest = awaited;
      }
    }
    return newest;
  }
}
