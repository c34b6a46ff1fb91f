package io.github.executorguard;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The JDK pool behind a {@link GuardedExecutor}. Its inherited machinery supplies the threads, one
 * for each worker that the dispatcher hires. Its public face is the guarded pool, so that whatever
 * reaches it through {@code getThreadPoolExecutor()}, as Spring's {@code submitListenable} and
 * Boot's meters do, passes through admission and sees true figures.
 */
final class JdkExecutor extends ThreadPoolExecutor {
  private final GuardedExecutor pool;

  JdkExecutor(GuardedExecutor pool, ThreadFactory threads) {
    super(0, Integer.MAX_VALUE, 0, TimeUnit.NANOSECONDS, new SynchronousQueue<>(), threads);
    this.pool = pool;
  }

  void startThread(Runnable body) {
    super.execute(body);
  }

  /** Lets the JDK pool terminate when its last worker leaves. */
  void stopSupplyingThreads() {
    super.shutdown();
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(task);
  }

  @Override
  public Future<?> submit(Runnable task) {
    return pool.submit(task);
  }

  @Override
  public <T> Future<T> submit(Runnable task, T result) {
    return pool.submit(Executors.callable(task, result));
  }

  @Override
  public <T> Future<T> submit(Callable<T> task) {
    return pool.submit(task);
  }

  @Override
  public void shutdown() {
    pool.initiateShutdown();
  }

  /** Returns no tasks: those that were waiting have been counted and their futures failed. */
  @Override
  public List<Runnable> shutdownNow() {
    pool.shutdown(Duration.ZERO);
    return List.of();
  }

  @Override
  public boolean isShutdown() {
    return pool.engine.dispatcher.isClosed();
  }

  @Override
  public BlockingQueue<Runnable> getQueue() {
    return new QueueView(pool.engine.dispatcher);
  }

  @Override
  public int getPoolSize() {
    return pool.getPoolSize();
  }

  @Override
  public int getActiveCount() {
    return pool.getActiveCount();
  }

  @Override
  public int getLargestPoolSize() {
    return pool.engine.dispatcher.largestSize();
  }

  @Override
  public long getTaskCount() {
    return getCompletedTaskCount() + pool.snapshot().unfinished();
  }

  @Override
  public long getCompletedTaskCount() {
    return pool.engine.dispatcher.ledger.counts().sum(fate -> !fate.neverStarted());
  }

  @Override
  public int getCorePoolSize() {
    return pool.getCorePoolSize();
  }

  @Override
  public void setCorePoolSize(int size) {
    pool.setCorePoolSize(size);
  }

  @Override
  public int getMaximumPoolSize() {
    return pool.getMaxPoolSize();
  }

  @Override
  public void setMaximumPoolSize(int size) {
    pool.setMaxPoolSize(size);
  }

  @Override
  public long getKeepAliveTime(TimeUnit unit) {
    return unit.convert(pool.profile().keepAlive());
  }

  @Override
  public void setKeepAliveTime(long time, TimeUnit unit) {
    pool.reconfigure(settings -> settings.keepAlive(Duration.ofNanos(unit.toNanos(time))));
  }

  @Override
  public boolean allowsCoreThreadTimeOut() {
    return pool.profile().allowCoreThreadTimeout();
  }

  @Override
  public void allowCoreThreadTimeOut(boolean allow) {
    pool.setAllowCoreThreadTimeOut(allow);
  }

  @Override
  public boolean prestartCoreThread() {
    return pool.engine.dispatcher.prestart(1) == 1;
  }

  @Override
  public int prestartAllCoreThreads() {
    return pool.engine.dispatcher.prestart(Integer.MAX_VALUE);
  }

  @Override
  public void setThreadFactory(ThreadFactory factory) {
    pool.setThreadFactory(factory);
  }

  @Override
  public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
    pool.setRejectedExecutionHandler(handler);
  }

  @Override
  public String toString() {
    return pool.toString();
  }
}
