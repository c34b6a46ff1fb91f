package io.github.executorguard;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets a burst of submitters add tasks without the pool's lock, whose cache lines the workers need.
 *
 * <p>It makes no decisions. When the dispatcher, under its lock, finds that the next so many tasks
 * would all just join the queue, it opens the inbox for that many. Submitters push onto an
 * immutable stack with one compare-and-set. Before the dispatcher does anything that those tasks
 * could bear on, it shuts the inbox, again with one atomic step, and moves them to the queue. A
 * submitter that finds it shut, used up or stale takes the lock.
 */
final class Inbox {
  /** Bounds the work of emptying the inbox, which is done under the lock. */
  private static final int MOST_TASKS = 256;

  /** Bounds how long the pool's recent history can be unaware of a task. */
  private static final long OPEN_FOR = TimeUnit.MILLISECONDS.toNanos(1);

  /** The middle of an array, so that the top has a cache line to itself. */
  private static final int TOP = 32;

  /** One opening: for tasks with this timeout, until this time and up to this total. */
  private record Terms(long timeout, long until, long limit) {}

  /** A pushed task, or the bottom of the stack. {@code total} counts every push there has been. */
  private record Entry(
      @Nullable Envelope task, @Nullable Entry below, long total, @Nullable Terms terms) {}

  private final AtomicReferenceArray<Entry> cell = new AtomicReferenceArray<>(2 * TOP);

  // Guarded by the pool's lock.
  private @Nullable Terms open;
  private long absorbed;

  Inbox() {
    cell.set(TOP, new Entry(null, null, 0, null));
  }

  /** Returns whether the task was accepted. Needs no lock. */
  boolean push(Envelope task) {
    while (true) {
      Entry top = cell.get(TOP);
      Terms terms = top.terms();
      if (terms == null
          || top.total() == terms.limit()
          || task.timeout != terms.timeout()
          || task.submittedAt - terms.until() >= 0) {
        return false;
      }
      if (cell.compareAndSet(TOP, top, new Entry(task, top, top.total() + 1, terms))) {
        return true;
      }
    }
  }

  /** Returns how many tasks were ever pushed. Needs no lock. */
  long pushed() {
    return cell.get(TOP).total();
  }

  /** Returns how many of those have been moved to the queue. */
  long absorbed() {
    return absorbed;
  }

  boolean isOpen() {
    return open != null;
  }

  boolean isStale(long now) {
    return open != null && now - open.until() >= 0;
  }

  /** Opens the shut inbox for at most this many tasks like the one just accepted. */
  void open(Envelope like, long tasks) {
    open =
        new Terms(
            like.timeout, like.submittedAt + OPEN_FOR, absorbed + Math.min(tasks, MOST_TASKS));
    cell.set(TOP, new Entry(null, null, absorbed, open));
  }

  /** Shuts the open inbox and hands over its tasks, oldest first. */
  void shut(Consumer<Envelope> queue) {
    Entry top = cell.getAndUpdate(TOP, last -> new Entry(null, null, last.total(), null));
    open = null;
    absorbed = top.total();
    Envelope oldest = null;
    for (Entry entry = top; entry.task() != null; entry = requireNonNull(entry.below())) {
      entry.task().next = oldest;
      oldest = entry.task();
    }
    while (oldest != null) {
      Envelope task = oldest;
      oldest = task.next;
      task.next = null;
      queue.accept(task);
    }
  }
}
