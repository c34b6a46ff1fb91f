package io.github.executorguard.internal.jdk;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.execution.PoolEngine;
import io.github.executorguard.internal.lifecycle.Drain;
import java.time.Duration;
import java.util.ArrayList;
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
import java.util.stream.Collectors;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * A pool as the JDK's type. Code that calls {@code getThreadPoolExecutor()}, as Spring's {@code
 * submitListenable} and Boot's meters do, passes through admission and sees true figures. The
 * inherited JDK pool is never used.
 */
public final class ThreadPoolExecutorView extends ThreadPoolExecutor {
  private final ThreadPoolTaskExecutor pool;
  private final PoolEngine engine;
  private final Dispatcher dispatcher;
  private final Consumer<Consumer<PoolProfile.Builder>> reconfigure;
  private final Supplier<ThreadFactory> threadFactory;

  public ThreadPoolExecutorView(
      ThreadPoolTaskExecutor pool,
      PoolEngine engine,
      Consumer<Consumer<PoolProfile.Builder>> reconfigure,
      Supplier<ThreadFactory> threadFactory) {
    super(0, 1, 0, TimeUnit.NANOSECONDS, new SynchronousQueue<>());
    this.pool = pool;
    this.engine = engine;
    this.dispatcher = engine.dispatcher();
    this.reconfigure = reconfigure;
    this.threadFactory = threadFactory;
  }

  /** Returns the engine of a pool. This works through a proxy of the pool too. */
  public static PoolEngine engineOf(ThreadPoolTaskExecutor pool) {
    return ((ThreadPoolExecutorView) pool.getThreadPoolExecutor()).engine;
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

  /** Returns the tasks that never started. They are counted as dropped, and their futures fail. */
  @Override
  public List<Runnable> shutdownNow() {
    List<Runnable> neverStarted =
        dispatcher.abortAndList().stream()
            .map(Task::asQueueElement)
            .collect(Collectors.toCollection(ArrayList::new));
    engine.lossLog().flush();
    return neverStarted;
  }

  @Override
  public boolean isTerminating() {
    return isShutdown() && !isTerminated();
  }

  @Override
  public boolean isTerminated() {
    return dispatcher.isTerminated();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    boolean terminated = Drain.poll(this::isTerminated, unit.toNanos(timeout));
    if (!terminated && Thread.interrupted()) {
      throw new InterruptedException();
    }
    return terminated;
  }

  @Override
  public boolean remove(Runnable task) {
    return getQueue().remove(task);
  }

  @Override
  public void purge() {
    getQueue().removeIf(task -> task instanceof Future<?> future && future.isCancelled());
  }

  @Override
  public boolean isShutdown() {
    return dispatcher.status().isClosed();
  }

  @Override
  public BlockingQueue<Runnable> getQueue() {
    return new QueueView(dispatcher);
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
    return dispatcher.largestSize();
  }

  @Override
  public long getTaskCount() {
    return getCompletedTaskCount() + dispatcher.counters().snapshot().unfinished();
  }

  @Override
  public long getCompletedTaskCount() {
    return dispatcher.counters().snapshot().sum(outcome -> !outcome.neverStarted());
  }

  @Override
  public int getCorePoolSize() {
    return pool.getCorePoolSize();
  }

  @Override
  public void setCorePoolSize(int size) {
    reconfigure.accept(settings -> settings.coreSize(size));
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
    return unit.convert(dispatcher.profile().keepAlive());
  }

  @Override
  public void setKeepAliveTime(long time, TimeUnit unit) {
    reconfigure.accept(settings -> settings.keepAlive(Duration.ofNanos(unit.toNanos(time))));
  }

  @Override
  public boolean allowsCoreThreadTimeOut() {
    return dispatcher.profile().allowCoreThreadTimeout();
  }

  @Override
  public void allowCoreThreadTimeOut(boolean allow) {
    pool.setAllowCoreThreadTimeOut(allow);
  }

  @Override
  public boolean prestartCoreThread() {
    return dispatcher.prestart(1) == 1;
  }

  @Override
  public int prestartAllCoreThreads() {
    return dispatcher.prestart(Integer.MAX_VALUE);
  }

  @Override
  public void setThreadFactory(ThreadFactory factory) {
    pool.setThreadFactory(requireNonNull(factory));
  }

  @Override
  public ThreadFactory getThreadFactory() {
    return threadFactory.get();
  }

  @Override
  public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
    pool.setRejectedExecutionHandler(requireNonNull(handler));
  }

  @Override
  public RejectedExecutionHandler getRejectedExecutionHandler() {
    return RejectionHandlers.toHandler(dispatcher.profile().rejection());
  }

  /** In the JDK's form, which Spring's WebSocket statistics parse. */
  @Override
  public String toString() {
    return "%s[%s, pool size = %d, active threads = %d, queued tasks = %d, completed tasks = %d]"
        .formatted(
            getClass().getName(),
            !isShutdown() ? "Running" : isTerminated() ? "Terminated" : "Shutting down",
            getPoolSize(),
            getActiveCount(),
            pool.getQueueSize(),
            getCompletedTaskCount());
  }
}
