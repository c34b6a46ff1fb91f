package io.github.executorguard.internal.dispatch;

import org.jspecify.annotations.Nullable;

/**
 * A FIFO list of settled tasks, linked through the tasks so that it needs no memory. A task can be
 * in one chain of each of the two sorts at a time. Not thread-safe.
 */
public final class TaskChain {
  private final boolean forListeners;
  private @Nullable Task head;
  private @Nullable Task tail;
  private int size;

  private TaskChain(boolean forListeners) {
    this.forListeners = forListeners;
  }

  public static TaskChain toComplete() {
    return new TaskChain(false);
  }

  public static TaskChain forListeners() {
    return new TaskChain(true);
  }

  public int size() {
    return size;
  }

  public void add(Task task) {
    if (tail == null) {
      head = task;
    } else {
      link(tail, task);
    }
    tail = task;
    size++;
  }

  public @Nullable Task poll() {
    Task first = head;
    if (first != null) {
      head = nextOf(first);
      link(first, null);
      if (--size == 0) {
        tail = null;
      }
    }
    return first;
  }

  /** Empties the chain, and returns its first task with the rest still linked to it. */
  @Nullable Task removeAll() {
    Task first = head;
    head = null;
    tail = null;
    size = 0;
    return first;
  }

  private @Nullable Task nextOf(Task task) {
    return forListeners ? task.previous : task.next;
  }

  private void link(Task task, @Nullable Task next) {
    if (forListeners) {
      task.previous = next;
    } else {
      task.next = next;
    }
  }
}
