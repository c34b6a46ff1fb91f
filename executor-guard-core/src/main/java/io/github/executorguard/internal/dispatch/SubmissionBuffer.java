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

  /** One opening: for tasks like the example, until this time and up to this total. */
  private record Opening(long queueTimeout, boolean mustRun, long until, long maxTotal) {}

  /** A pushed task, or the bottom of the stack. Not changed once it is on the stack. */
  private static final class Node {
    final @Nullable Task task;
    final @Nullable Node below;
    final @Nullable Opening opening;

    /** Counts every push there has been. */
    long total;

    Node(@Nullable Task task, @Nullable Node below, long total, @Nullable Opening opening) {
      this.task = task;
      this.below = below;
      this.total = total;
      this.opening = opening;
    }
  }

  private final AtomicReferenceArray<Node> cell = new AtomicReferenceArray<>(2 * TOP);

  // Guarded by the pool's lock.
  private @Nullable Opening open;
  private long drained;

  /** Made at the opening, so that closing needs no memory. */
  private @Nullable Node closingNode;

  SubmissionBuffer() {
    cell.set(TOP, new Node(null, null, 0, null));
  }

  /** Returns whether the task was accepted. Needs no lock. */
  boolean push(Task task) {
    while (true) {
      Node top = cell.get(TOP);
      Opening opening = top.opening;
      if (opening == null
          || top.total == opening.maxTotal()
          || task.queueTimeout() != opening.queueTimeout()
          || (task.kind() == TaskKind.MUST_RUN) != opening.mustRun()
          || task.submittedAt - opening.until() >= 0) {
        return false;
      }
      if (cell.compareAndSet(TOP, top, new Node(task, top, top.total + 1, opening))) {
        return true;
      }
    }
  }

  /** Returns how many tasks were ever pushed. Needs no lock. */
  long pushed() {
    return cell.get(TOP).total;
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
    Opening opening =
        new Opening(
            example.queueTimeout(),
            example.kind() == TaskKind.MUST_RUN,
            example.submittedAt + OPEN_FOR,
            drained + Math.min(tasks, MAX_TASKS));
    closingNode = new Node(null, null, 0, null);
    cell.set(TOP, new Node(null, null, drained, opening));
    open = opening;
  }

  /** Closes the open buffer and hands over its tasks, oldest first. */
  void closeAndDrain(Consumer<Task> queue) {
    Node closed = requireNonNull(closingNode);
    Node top;
    do {
      top = cell.get(TOP);
      closed.total = top.total;
    } while (!cell.compareAndSet(TOP, top, closed));
    open = null;
    drained = top.total;
    Task oldest = null;
    for (Node node = top; node.task != null; node = requireNonNull(node.below)) {
      node.task.next = oldest;
      oldest = node.task;
    }
    while (oldest != null) {
      Task task = oldest;
      oldest = task.next;
      task.next = null;
      task.counted = true;
      queue.accept(task);
    }
  }
}
