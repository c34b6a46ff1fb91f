package io.github.executorguard.internal.dispatch;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets a burst of submitters add tasks without the pool's lock, which the workers need.
 *
 * <p>It makes no decisions. When the dispatcher, under its lock, finds that the next N tasks would
 * all simply join the queue, it opens the buffer for N tasks. Submitters push onto an immutable
 * stack with one compare-and-set. Before the dispatcher makes a decision that depends on those
 * tasks, it closes the buffer in one atomic step and moves them to the queue. A submitter that
 * finds the buffer closed, used up or stale takes the lock.
 */
final class SubmissionBuffer {
  /** Bounds the work of draining the buffer, which is done under the lock. */
  private static final int MAX_TASKS = 256;

  /** Bounds how long the pool's recent history can be unaware of a task. */
  private static final long OPEN_FOR = TimeUnit.MILLISECONDS.toNanos(1);

  /** The middle of an array, so that the top has a cache line to itself. */
  private static final int TOP = 32;

  /** One opening: for tasks with this timeout, until this time and up to this total. */
  private record Opening(long timeout, long until, long maxTotal) {}

  /** A pushed task, or the bottom of the stack. {@code total} counts every push there has been. */
  private record Node(
      @Nullable Task task, @Nullable Node below, long total, @Nullable Opening opening) {}

  private final AtomicReferenceArray<Node> cell = new AtomicReferenceArray<>(2 * TOP);

  // Guarded by the pool's lock.
  private @Nullable Opening open;
  private long drained;

  SubmissionBuffer() {
    cell.set(TOP, new Node(null, null, 0, null));
  }

  /** Returns whether the task was accepted. Needs no lock. */
  boolean push(Task task) {
    while (true) {
      Node top = cell.get(TOP);
      Opening opening = top.opening();
      if (opening == null
          || top.total() == opening.maxTotal()
          || task.timeout != opening.timeout()
          || task.submittedAt - opening.until() >= 0) {
        return false;
      }
      if (cell.compareAndSet(TOP, top, new Node(task, top, top.total() + 1, opening))) {
        return true;
      }
    }
  }

  /** Returns how many tasks were ever pushed. Needs no lock. */
  long pushed() {
    return cell.get(TOP).total();
  }

  /** Returns how many of those have been moved to the queue. */
  long drained() {
    return drained;
  }

  boolean isOpen() {
    return open != null;
  }

  boolean isStale(long now) {
    return open != null && now - open.until() >= 0;
  }

  /** Opens the closed buffer for at most this many tasks like the one just accepted. */
  void open(Task example, long tasks) {
    open =
        new Opening(
            example.timeout, example.submittedAt + OPEN_FOR, drained + Math.min(tasks, MAX_TASKS));
    cell.set(TOP, new Node(null, null, drained, open));
  }

  /** Closes the open buffer and hands over its tasks, oldest first. */
  void closeAndDrain(Consumer<Task> queue) {
    Node top = cell.getAndUpdate(TOP, last -> new Node(null, null, last.total(), null));
    open = null;
    drained = top.total();
    Task oldest = null;
    for (Node entry = top; entry.task() != null; entry = requireNonNull(entry.below())) {
      entry.task().next = oldest;
      oldest = entry.task();
    }
    while (oldest != null) {
      Task task = oldest;
      oldest = task.next;
      task.next = null;
      queue.accept(task);
    }
  }
}
