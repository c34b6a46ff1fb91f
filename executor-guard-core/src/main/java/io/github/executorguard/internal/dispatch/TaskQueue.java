package io.github.executorguard.internal.dispatch;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The waiting tasks, in linked lists through the tasks themselves, so that memory follows use and
 * any one leaves in constant time. Not thread-safe: the pool's lock guards it.
 *
 * <p>There is usually one list. Tasks that must be treated differently get a list of their own, so
 * that no operation walks past them: a batcher's items, those that may not be evicted, and those
 * accepted under another timeout. Within a list deadlines therefore ascend. Across lists, sequence
 * numbers give the order of arrival.
 */
final class TaskQueue {
  /** Where a task waits, and whether it may be evicted or shed. */
  enum Placement {
    /** Its arrival started a thread, so it goes ahead of the rest, as in the JDK's pool. */
    FRONT,
    NORMAL,
    /** It can be neither evicted nor shed. */
    MUST_RUN
  }

  /** One list, from oldest to newest. */
  static final class TaskList {
    final Placement placement;
    private final long timeout;
    private final @Nullable BatchHandler<?> batchHandler;
    private @Nullable Task head;
    private @Nullable Task tail;

    private TaskList(Placement placement, Task example) {
      this.placement = placement;
      this.timeout = example.queueTimeout();
      this.batchHandler = example.batchHandler();
    }
  }

  private TaskList[] lists = {};

  private final LongSupplier arrivals;
  private int size;

  /** The supplier numbers the tasks in the order of their arrival, in all queues of a pool. */
  TaskQueue(LongSupplier arrivals) {
    this.arrivals = arrivals;
  }

  int size() {
    return size;
  }

  /** Creates the list for tasks like this one, so that adding them next needs no memory. */
  void prepareFor(Task example) {
    var _ = listFor(example, placementOf(example, false));
  }

  private static Placement placementOf(Task task, boolean startedThread) {
    if (task.kind() == TaskKind.MUST_RUN) {
      return Placement.MUST_RUN;
    }
    return startedThread && task.batchHandler() == null ? Placement.FRONT : Placement.NORMAL;
  }

  /** Adds a task. If there is no memory for a new list, nothing is changed. */
  void add(Task task, boolean startedThread) {
    Placement placement = placementOf(task, startedThread);
    TaskList list = listFor(task, placement);
    task.setSequence(arrivals.getAsLong() + (placement == Placement.FRONT ? Long.MIN_VALUE : 0));
    // The clock is read before the lock is taken, so a timed task may belong a little ahead.
    Task before = list.tail;
    Task after = null;
    while (task.hasDeadline() && before != null && before.submittedAt - task.submittedAt > 0) {
      after = before;
      before = before.previous;
    }
    task.list = list;
    link(list, before, task);
    link(list, task, after);
    size++;
  }

  void remove(Task task) {
    TaskList list = task.list;
    if (list != null) {
      link(list, task.previous, task.next);
      task.list = null;
      task.previous = null;
      task.next = null;
      size--;
    }
  }

  /**
   * Removes a task and up to {@code most - 1} of its neighbours, newer ones if it has any. Returns
   * the oldest, with the rest chained behind it.
   */
  Task removeBatch(Task chosen, int most) {
    boolean newer = chosen.next != null;
    Task first = chosen;
    Task last = chosen;
    Task neighbour = newer ? chosen.next : chosen.previous;
    remove(chosen);
    for (int taken = 1; taken < most && neighbour != null; taken++) {
      Task item = neighbour;
      neighbour = newer ? item.next : item.previous;
      remove(item);
      if (newer) {
        ((DetailedTask) last).nextInBatch = item;
        last = item;
      } else {
        ((DetailedTask) item).nextInBatch = first;
        first = item;
      }
    }
    return first;
  }

  /** Returns the task whose turn it is under FIFO. */
  @Nullable Task oldest() {
    return oldest(false, false);
  }

  private @Nullable Task oldest(boolean normalOnly, boolean timedOnly) {
    Task oldest = null;
    for (TaskList list : lists) {
      Task head = list.head;
      if (head != null
          && (!normalOnly || list.placement == Placement.NORMAL)
          && (!timedOnly || head.hasDeadline())
          && (oldest == null || head.sequence() < oldest.sequence())) {
        oldest = head;
      }
    }
    return oldest;
  }

  /** Copies the oldest tasks, as far as they are claimable and in one list. */
  @SuppressWarnings("ReferenceEquality")
  void copyClaimable(@Nullable Task[] target) {
    Task task = oldest();
    long nextInOtherList = Long.MAX_VALUE;
    for (TaskList list : lists) {
      if (list.head != null && list.head != task) {
        nextInOtherList = Math.min(nextInOtherList, list.head.sequence());
      }
    }
    for (int i = 0;
        i < target.length
            && task != null
            && task.isClaimable()
            && task.sequence() < nextInOtherList;
        i++, task = task.next) {
      target[i] = task;
    }
  }

  /** Returns the normal task that arrived last. */
  @Nullable Task newest() {
    Task newest = null;
    for (TaskList list : lists) {
      Task tail = list.tail;
      if (tail != null
          && list.placement == Placement.NORMAL
          && (newest == null || tail.sequence() > newest.sequence())) {
        newest = tail;
      }
    }
    return newest;
  }

  /** Returns the oldest normal task, except those that free workers are about to take. */
  @Nullable Task evictionCandidate(int spare, boolean timedOnly) {
    Task candidate = oldest(true, timedOnly);
    int ahead = 0;
    for (TaskList list : lists) {
      Task other = list.placement == Placement.NORMAL ? null : list.head;
      for (;
          other != null
              && candidate != null
              && ahead < spare
              && other.sequence() < candidate.sequence();
          other = other.next) {
        ahead++;
      }
    }
    for (int i = ahead; i < spare && candidate != null && candidate.next != null; i++) {
      candidate = candidate.next;
    }
    return candidate;
  }

  /** Returns the task with the nearest deadline. */
  @Nullable Task earliestDeadline() {
    Task earliest = null;
    for (TaskList list : lists) {
      Task head = list.head;
      if (head != null
          && head.hasDeadline()
          && (earliest == null || head.deadline() - earliest.deadline() < 0)) {
        earliest = head;
      }
    }
    return earliest;
  }

  boolean hasTaskBefore(int drainRound) {
    for (TaskList list : lists) {
      for (Task task = list.head; task != null; task = task.next) {
        if (task.spec.drainRound() < drainRound) {
          return true;
        }
      }
    }
    return false;
  }

  List<Task> toList() {
    List<Task> all = new ArrayList<>(size);
    for (TaskList list : lists) {
      for (Task task = list.head; task != null; task = task.next) {
        all.add(task);
      }
    }

    return all;
  }

  private TaskList listFor(Task task, Placement placement) {
    for (TaskList list : lists) {
      if (list.placement == placement
          && list.timeout == task.queueTimeout()
          && list.batchHandler == task.batchHandler()) {
        return list;
      }
    }
    List<TaskList> inUse = new ArrayList<>();
    for (TaskList list : lists) {
      if (list.head != null) {
        inUse.add(list);
      }
    }
    TaskList added = new TaskList(placement, task);
    inUse.add(added);
    lists = inUse.toArray(new TaskList[0]);
    return added;
  }

  private static void link(TaskList list, @Nullable Task before, @Nullable Task after) {
    if (before == null) {
      list.head = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      list.tail = before;
    } else {
      after.previous = before;
    }
  }
}
