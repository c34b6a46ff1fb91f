package io.github.executorguard.internal.jdk;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.execution.PoolEngine;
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
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * A pool as the JDK's type. Code that calls {@code getThreadPoolExecutor()}, as Spring's {@code
 * submitListenable} and Boot's meters do, passes through admission and sees true figures. The
 * inherited JDK pool supplies the threads, one for each worker that the dispatcher starts.
 */
public final class ThreadPoolExecutorView extends ThreadPoolExecutor {
  private final ThreadPoolTaskExecutor pool;
  private final Supplier<PoolEngine> engine;
  private final Consumer<Consumer<PoolProfile.Builder>> reconfigure;
  private final Runnable shutdownNow;

  public ThreadPoolExecutorView(
      ThreadPoolTaskExecutor pool,
      Supplier<PoolEngine> engine,
      Consumer<Consumer<PoolProfile.Builder>> reconfigure,
      Runnable shutdownNow,
      ThreadFactory threads) {
    super(0, Integer.MAX_VALUE, 0, TimeUnit.NANOSECONDS, new SynchronousQueue<>(), threads);
    this.pool = pool;
    this.engine = engine;
    this.reconfigure = reconfigure;
    this.shutdownNow = shutdownNow;
  }

  private Dispatcher dispatcher() {
    return engine.get().dispatcher();
  }

  public void startThread(Runnable body) {
    super.execute(body);
  }

  /** Lets the JDK pool terminate when its last worker leaves. */
  public void stopSupplyingThreads() {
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
    shutdownNow.run();
    return List.of();
  }

  @Override
  public boolean isShutdown() {
    return dispatcher().status().isClosed();
  }

  @Override
  public BlockingQueue<Runnable> getQueue() {
    return new QueueView(dispatcher());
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
    return dispatcher().largestSize();
  }

  @Override
  public long getTaskCount() {
    return getCompletedTaskCount() + dispatcher().counters().snapshot().unfinished();
  }

  @Override
  public long getCompletedTaskCount() {
    return dispatcher().counters().snapshot().sum(outcome -> !outcome.neverStarted());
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
    return unit.convert(dispatcher().profile().keepAlive());
  }

  @Override
  public void setKeepAliveTime(long time, TimeUnit unit) {
    reconfigure.accept(settings -> settings.keepAlive(Duration.ofNanos(unit.toNanos(time))));
  }

  @Override
  public boolean allowsCoreThreadTimeOut() {
    return dispatcher().profile().allowCoreThreadTimeout();
  }

  @Override
  public void allowCoreThreadTimeOut(boolean allow) {
    pool.setAllowCoreThreadTimeOut(allow);
  }

  @Override
  public boolean prestartCoreThread() {
    return dispatcher().prestart(1) == 1;
  }

  @Override
  public int prestartAllCoreThreads() {
    return dispatcher().prestart(Integer.MAX_VALUE);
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
