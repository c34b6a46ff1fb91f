package io.github.executorguard.internal.jdk;

import io.github.executorguard.internal.dispatch.Dispatcher;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** A pool's queue for code that expects the JDK's. It can be measured, but not read or changed. */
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

  @Override
  public Iterator<Runnable> iterator() {
    throw refusal();
  }

  @Override
  public Runnable peek() {
    throw refusal();
  }

  @Override
  public Runnable poll() {
    throw refusal();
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

  @Override
  public int drainTo(Collection<? super Runnable> target) {
    throw refusal();
  }

  @Override
  public int drainTo(Collection<? super Runnable> target, int most) {
    throw refusal();
  }

  private static UnsupportedOperationException refusal() {
    return new UnsupportedOperationException(
        "Tasks that entered or left the queue directly would not be accounted for. Submit to the pool, and cancel through the task's future.");
  }
}
