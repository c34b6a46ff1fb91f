package io.github.executorguard;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.internal.execution.KeyedExecutor;
import io.github.executorguard.internal.execution.PoolEngine;
import io.github.executorguard.internal.jdk.RejectionHandlers;
import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import io.github.executorguard.internal.keys.KeyText;
import io.github.executorguard.internal.lifecycle.Drain;
import io.github.executorguard.internal.lifecycle.DrainLog;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.settings.ProfileChange;
import io.github.executorguard.internal.threads.PoolThreads;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.StringUtils;

/**
 * A thread pool that keeps five promises.
 *
 * <ol>
 *   <li>Every task has exactly one {@link Outcome}, and it is counted.
 *   <li>Every future that the pool hands out completes.
 *   <li>The pool admits up to its maximum size plus its queue capacity, no more and no fewer.
 *   <li>Nothing of one task or caller reaches another by accident.
 *   <li>Closing loses nothing silently.
 * </ol>
 *
 * <p>It is thread-safe and ready once constructed. It can stand in for Spring's own pool, and each
 * inherited setter takes effect at once. As a bean it closes with its {@link PoolGroup}; otherwise
 * call {@link #shutdown()}.
 */
@SuppressWarnings("serial") // like its parent, serializable in name only
public class GuardedExecutor extends ThreadPoolTaskExecutor implements MeterBinder {
  final PoolEngine engine;

  private final PoolThreads threads = new PoolThreads();
  private final ThreadPoolExecutorView jdkView;
  private final Object reconfiguring = new Object();
  private volatile @Nullable ThreadFactory customThreads;
  private volatile @Nullable Duration awaitTermination;
  private volatile @Nullable ApplicationContext context;
  private volatile @Nullable PoolGroup group;
  private volatile boolean initialized;
  private volatile boolean strictEarlyShutdown;

  /** Creates a pool with these settings. */
  public GuardedExecutor(PoolProfile profile) {
    this(profile, Clock.SYSTEM);
  }

  /** Creates a pool that measures by this clock's monotonic time. */
  public GuardedExecutor(PoolProfile profile, Clock clock) {
    engine =
        new PoolEngine(
            profile, clock::monotonicTime, body -> threadFactory().newThread(body), threads);
    jdkView = new ThreadPoolExecutorView(this, engine, this::reconfigure, this::threadFactory);
    super.setThreadNamePrefix(profile.threadNamePrefix());
  }

  @Override
  public void execute(Runnable task) {
    engine.submitter().execute(task, null);
  }

  @Override
  public Future<?> submit(Runnable task) {
    return submitCompletable(task);
  }

  @Override
  public <T> Future<T> submit(Callable<T> task) {
    return submitCompletable(task);
  }

  @Override
  public CompletableFuture<Void> submitCompletable(Runnable task) {
    return engine.submitter().submit(task, false, null, null);
  }

  @Override
  public <T> CompletableFuture<T> submitCompletable(Callable<T> task) {
    return engine.submitter().submit(task, true, null, null);
  }

  /** Submits a task under the name by which its thread time is to be metered. */
  public <T> CompletableFuture<T> submitCompletable(String name, Callable<T> task) {
    return engine.submitter().submit(task, true, requireNonNull(name, "name"), null);
  }

  /**
   * Runs a task on the pool with the caller's context, waits, and returns its result or throws its
   * own exception. On one of the pool's own threads it runs in place and is not counted again.
   *
   * @param name the name by which its thread time is metered
   * @throws PoolRejectedException if the pool refuses it, or may hold no more callers
   * @throws PoolTimeoutException if the pool's timeout passes
   * @throws IllegalStateException if the caller is in a transaction, which the task would not join
   * @throws InterruptedException if the caller is interrupted, which cancels the task
   */
  public <T> T call(String name, Callable<T> task) throws Exception {
    return engine.submitter().call(requireNonNull(name, "name"), null, task);
  }

  /**
   * As {@link #call}, but returns the task's future, and never holds the caller. A full pool
   * rejects the task, whatever its rejection policy.
   *
   * @throws PoolRejectedException if the pool refuses it
   */
  public <T> CompletableFuture<T> callAsync(String name, Callable<T> task) {
    return engine.submitter().callAsync(requireNonNull(name, "name"), null, task);
  }

  /**
   * Returns an executor whose tasks run on this pool and have this key. It is cheap to create.
   *
   * @throws IllegalArgumentException if the key is longer than 255 characters
   */
  public AsyncTaskExecutor forKey(String key) {
    return new KeyedExecutor(engine.submitter(), KeyText.check(requireNonNull(key, "key")));
  }

  /**
   * Returns a batcher that gives the handler up to {@code maxSize} items a call. Keep and reuse it.
   */
  public <T> Batcher<T> batching(int maxSize, Consumer<List<T>> handler) {
    return new Batcher<>(engine.submitter(), maxSize, handler);
  }

  /** Returns the settings in force. */
  public PoolProfile profile() {
    return engine.dispatcher().profile();
  }

  /** Returns the gauges and counts, without taking a lock. */
  public PoolSnapshot snapshot() {
    return new PoolSnapshot(engine.dispatcher().counters(), engine.callers());
  }

  /**
   * Changes settings while the pool runs, all of them or none, and logs the old and new values. No
   * task is lost: a surplus drains, and accepted tasks keep their deadlines.
   *
   * @param change sets what is to differ, on a builder that holds the settings in force
   * @return the settings now in force
   * @throws IllegalArgumentException if the result is invalid, or changes {@code droppedCounter},
   *     {@code fair} or {@code ordered}
   */
  @CanIgnoreReturnValue
  public PoolProfile reconfigure(Consumer<PoolProfile.Builder> change) {
    synchronized (reconfiguring) {
      ProfileChange checked = new ProfileChange(profile(), change);
      if (!checked.isEmpty()) {
        Rejection before = profile().rejection();
        super.setThreadNamePrefix(checked.result().threadNamePrefix());
        engine.dispatcher().reconfigure(checked.result());
        if (profile().rejection() != before) {
          engine.meters().onPolicyChange();
        }
        prestartIfWanted();
        PoolLog.info(checked.toString());
      }
      return profile();
    }
  }

  /** Adds a listener that sees each rejected, dropped or abandoned task. */
  public void addLossListener(LossListener listener) {
    engine.notifier().addListener(listener);
  }

  /**
   * Waits until no task or future's callback is running or waiting, and no durable call is due.
   *
   * @return false if the time passed first, or the thread was interrupted
   */
  public boolean awaitIdle(Duration timeout) {
    return Drain.awaitIdle(List.of(engine), timeout);
  }

  /** Registers the pool's meters, in place of those of an earlier pool with the same name. */
  @Override
  public void bindTo(MeterRegistry registry) {
    engine.meters().bindTo(registry);
  }

  @Override
  public String toString() {
    return "Pool '" + profile().name() + "': " + snapshot();
  }

  // Lifecycle

  @Override
  public void setApplicationContext(ApplicationContext applicationContext) {
    if (group == null) {
      PoolGroup joined = PoolGroup.of(applicationContext);
      context = applicationContext;
      group = joined;
      joined.add(this);
    }
  }

  /** Opens a pool that was shut down, and starts the core threads if the profile says so. */
  @Override
  public void initialize() {
    initialized = true;
    if (engine.dispatcher().status().isClosed()) {
      engine.dispatcher().reopen();
    }
    prestartIfWanted();
  }

  private void prestartIfWanted() {
    if (profile().prestart()) {
      jdkView.prestartAllCoreThreads();
    }
  }

  @Override
  public void start() {
    engine.dispatcher().resume();
  }

  @Override
  public void stop() {
    stop(() -> {});
  }

  /** Pauses: tasks are accepted and wait. In a closing context the pool works on, to be drained. */
  @Override
  public void stop(Runnable callback) {
    if (engine.dispatcher().status().isClosed()
        || (context instanceof ConfigurableApplicationContext own && own.isClosed())) {
      callback.run();
    } else {
      engine.dispatcher().pause(callback);
    }
  }

  @Override
  public boolean isRunning() {
    return !engine.dispatcher().status().isPaused() && !engine.dispatcher().status().isClosed();
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // a child context's events arrive here too
  public void onApplicationEvent(ContextClosedEvent event) {
    PoolGroup joined = group;
    if (joined != null && event.getApplicationContext() == context) {
      joined.members.onCloseEvent();
      if (strictEarlyShutdown) {
        initiateShutdown();
      }
    }
  }

  /** The close event must not wait in a queue, which may be this pool's. */
  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }

  @Override
  public void destroy() {
    PoolGroup joined = group;
    if (joined == null) {
      shutdown();
      return;
    }
    if (joined.members.isDestroying()) {
      joined.members.close(engine);
    } else {
      shutdown();
    }
    joined.remove(this);
  }

  /** Rejects new tasks from now on, and returns. Accepted tasks still run. */
  @Override
  public void initiateShutdown() {
    engine.dispatcher().close();
  }

  /**
   * Rejects new tasks, waits for the accepted ones (25 s unless set otherwise), and counts and logs
   * those that are left as lost.
   */
  @Override
  public void shutdown() {
    PoolGroup joined = group;
    shutdown(
        requireNonNullElse(
            awaitTermination,
            joined == null ? PoolGroup.DEFAULT_SHUTDOWN_TIMEOUT : joined.shutdownTimeout()));
  }

  void shutdown(Duration timeout) {
    // An earlier call has waited already, and a task that it abandoned may still be running.
    if (engine.dispatcher().status().isClosed() && snapshot().unfinished() == 0) {
      return;
    }
    initiateShutdown();
    List<PoolEngine> alone = List.of(engine);
    try (var _ = new DrainLog(alone)) {
      new Drain(alone, timeout).close(engine);
    }
  }

  @Nullable Duration awaitTermination() {
    return awaitTermination;
  }

  // Threads

  private ThreadFactory threadFactory() {
    return requireNonNullElse(customThreads, this);
  }

  @Override
  public Thread createThread(Runnable body) {
    return profile().virtualThreads()
        ? threads.virtual(body, nextThreadName())
        : threads.platform(
            body, nextThreadName(), getThreadGroup(), isDaemon(), getThreadPriority());
  }

  @Override
  public void setThreadFactory(@Nullable ThreadFactory threadFactory) {
    customThreads = threadFactory;
  }

  // The inherited getters and setters

  /** Returns this pool as the JDK's type. Nothing can be added to its queue directly. */
  @Override
  public ThreadPoolExecutor getThreadPoolExecutor() {
    return jdkView;
  }

  @Override
  public int getPoolSize() {
    return engine.dispatcher().counters().threads();
  }

  @Override
  public int getActiveCount() {
    return engine.dispatcher().counters().active();
  }

  @Override
  public int getQueueSize() {
    return engine.dispatcher().counters().queued();
  }

  @Override
  public int getCorePoolSize() {
    return profile().coreSize();
  }

  @Override
  public int getMaxPoolSize() {
    return profile().maxSize();
  }

  @Override
  public int getQueueCapacity() {
    return profile().queueCapacity();
  }

  @Override
  public int getKeepAliveSeconds() {
    return (int) Math.min(Integer.MAX_VALUE, profile().keepAlive().toSeconds());
  }

  /**
   * Sets the core size. A maximum that was the same as the core size rises with it. Before {@link
   * #initialize}, as on Spring's own pool, the sizes may be set in any order.
   */
  @Override
  public void setCorePoolSize(int size) {
    reconfigure(settings -> {
      int max = getMaxPoolSize();
      boolean follows = !initialized || max == getCorePoolSize();
      settings.coreSize(size).maxSize(follows ? Math.max(size, max) : max);
    });
  }

  /**
   * Sets the maximum size. {@code Integer.MAX_VALUE}, Spring's default, stands for the largest
   * allowed.
   */
  @Override
  public void setMaxPoolSize(int size) {
    int max = size == Integer.MAX_VALUE ? Bounds.threadLimit(profile().virtualThreads()) : size;
    reconfigure(settings ->
        settings
            .maxSize(max)
            .coreSize(initialized ? getCorePoolSize() : Math.min(max, getCorePoolSize())));
  }

  @Override
  public void setQueueCapacity(int capacity) {
    reconfigure(settings ->
        settings.queueCapacity(Math.max(0, capacity))); // as Spring reads a negative one
  }

  @Override
  public void setKeepAliveSeconds(int seconds) {
    reconfigure(settings -> settings.keepAlive(Duration.ofSeconds(seconds)));
  }

  @Override
  public void setAllowCoreThreadTimeOut(boolean allow) {
    reconfigure(settings -> settings.allowCoreThreadTimeout(allow));
  }

  @Override
  public void setPrestartAllCoreThreads(boolean prestart) {
    reconfigure(settings -> settings.prestart(prestart));
  }

  @Override
  public void setVirtualThreads(boolean virtual) {
    reconfigure(settings -> settings.virtualThreads(virtual));
    customThreads = null;
  }

  @Override
  public void setThreadNamePrefix(@Nullable String prefix) {
    reconfigure(settings ->
        settings.threadNamePrefix(StringUtils.hasText(prefix) ? prefix : profile().name() + "-"));
  }

  @Override
  public void setTaskDecorator(@Nullable TaskDecorator decorator) {
    engine.submitter().setDecorator(decorator);
  }

  @Override
  public void setAwaitTerminationSeconds(int seconds) {
    setAwaitTerminationMillis(seconds * 1000L);
  }

  @Override
  public void setAwaitTerminationMillis(long millis) {
    awaitTermination = Duration.ofMillis(millis);
  }

  /**
   * Sets the rejection policy that matches one of the JDK's four handlers.
   *
   * @throws UnsupportedOperationException for any other handler
   */
  @Override
  public void setRejectedExecutionHandler(@Nullable RejectedExecutionHandler handler) {
    Rejection policy = RejectionHandlers.toPolicy(handler, profile().name());
    reconfigure(settings -> settings.rejection(policy));
  }

  /**
   * A pool always finishes its accepted tasks. False is Spring's default, which builders pass on.
   */
  @Override
  public void setWaitForTasksToCompleteOnShutdown(boolean wait) {}

  /**
   * A pool accepts tasks while its context closes, unless {@link #setStrictEarlyShutdown} is set.
   */
  @Override
  public void setAcceptTasksAfterContextClose(boolean accept) {}

  @Override
  public void setStrictEarlyShutdown(boolean strict) {
    strictEarlyShutdown = strict;
  }
}
