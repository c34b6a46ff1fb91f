package io.github.executorguard.internal.jdk;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.Task;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * A pool's queue for code that expects the JDK's. It can be read, and a task that is removed from
 * it counts as cancelled. Nothing can be added, because that would bypass the pool's bounds and
 * counts.
 */
final class QueueView extends AbstractQueue<Runnable> implements BlockingQueue<Runnable> {
  private final Dispatcher dispatcher;

  QueueView(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  @Override
  public int size() {
    return dispatcher.counters().queued();
  }

  @Override
  public int remainingCapacity() {
    return Math.max(0, dispatcher.profile().queueCapacity() - size());
  }

  @Override
  public String toString() {
    return size() + " queued tasks";
  }

  /** Iterates over a copy of the queue. */
  @Override
  public Iterator<Runnable> iterator() {
    Iterator<Task> tasks = dispatcher.queued().iterator();
    return new Iterator<>() {
      private @Nullable Task last;

      @Override
      public boolean hasNext() {
        return tasks.hasNext();
      }

      @Override
      public Runnable next() {
        last = tasks.next();
        return last.asQueueElement();
      }

      @Override
      public void remove() {
        Assert.state(last != null, "Call next first");
        withdraw(last);
        last = null;
      }
    };
  }

  @Override
  public Spliterator<Runnable> spliterator() {
    return Spliterators.spliteratorUnknownSize(iterator(), Spliterator.ORDERED);
  }

  @Override
  public @Nullable Runnable peek() {
    Task first = dispatcher.firstQueued();
    return first == null ? null : first.asQueueElement();
  }

  @Override
  public @Nullable Runnable poll() {
    for (Task first = dispatcher.firstQueued(); first != null; first = dispatcher.firstQueued()) {
      if (withdraw(first)) {
        return first.asQueueElement();
      }
    }
    return null;
  }

  @Override
  public boolean remove(@Nullable Object element) {
    return dispatcher.queued().stream()
        .anyMatch(task -> task.asQueueElement().equals(element) && withdraw(task));
  }

  @Override
  public int drainTo(Collection<? super Runnable> target) {
    return drainTo(target, Integer.MAX_VALUE);
  }

  @Override
  public int drainTo(Collection<? super Runnable> target, int max) {
    int drained = 0;
    for (Runnable element; drained < max && (element = poll()) != null; drained++) {
      target.add(element);
    }
    return drained;
  }

  /**
   * The pool's own future is cancelled. Any other runnable is left for the caller to run or cancel.
   */
  @CanIgnoreReturnValue
  private boolean withdraw(Task task) {
    boolean removed = dispatcher.withdraw(task);
    if (removed && task.hasFuture()) {
      task.completeFuture();
    }
    return removed;
  }

  @Override
  public Runnable poll(long timeout, TimeUnit unit) {
    throw refusal();
  }

  @Override
  public Runnable take() {
    throw refusal();
  }

  @Override
  public boolean offer(Runnable task) {
    throw refusal();
  }

  @Override
  public boolean offer(Runnable task, long timeout, TimeUnit unit) {
    throw refusal();
  }

  @Override
  public void put(Runnable task) {
    throw refusal();
  }

  private static UnsupportedOperationException refusal() {
    return new UnsupportedOperationException(
        "Only the pool adds to its queue, or waits on it. Submit to the pool; to wait for room, set rejection to block.");
  }
}
