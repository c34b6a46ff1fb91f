package io.github.executorguard.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.execution.DrainRounds;
import io.github.executorguard.internal.execution.PoolEngine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * The pools of one application context, and their drain. {@link ContextHooks} calls this before
 * each bean is stopped or destroyed. The pools stay open through all of that, unless the time runs
 * out, so a bean that submits while it stops is served. Thread-safe, and holds no lock while it
 * waits.
 */
public final class ContextPools {
  /**
   * The lifecycle bean whose stop waits for all that is left, after the other beans have stopped.
   */
  public static final String FINAL_DRAIN_BEAN = ContextHooks.PREFIX + "finalDrain";

  private final ConfigurableApplicationContext context;
  private final Supplier<Duration> timeout;
  private final List<PoolEngine> pools = new CopyOnWriteArrayList<>();
  private final DrainRounds rounds = new DrainRounds();
  private volatile boolean hasStarted;

  @GuardedBy("this")
  private final List<Object> contextHolders = new ArrayList<>();

  @GuardedBy("this")
  private @Nullable ContextHooks hooks;

  @GuardedBy("this")
  private @Nullable Drain drain;

  @GuardedBy("this")
  private @Nullable DrainLog log;

  @GuardedBy("this")
  private int firstRound;

  public ContextPools(ConfigurableApplicationContext context, Supplier<Duration> timeout) {
    this.context = context;
    this.timeout = timeout;
  }

  public List<PoolEngine> engines() {
    return pools;
  }

  /** Adds a pool. A context without one gets no hooks. */
  public void add(PoolEngine pool) {
    ContextHooks first = null;
    synchronized (this) {
      pools.add(pool);
      pool.submitter().setDrainRounds(rounds);
      contextHolders.forEach(pool.context()::include);
      if (hooks == null) {
        hasStarted = context.isRunning();
        first = new ContextHooks(context, this);
        hooks = first;
      }
    }
    if (first != null) {
      first.install();
    }
  }

  public synchronized void remove(PoolEngine pool) {
    pools.remove(pool);
    if (pools.isEmpty() && log != null) {
      log.close();
    }
  }

  /** Has the pools carry and clear what this bean keeps on threads, if it is such a holder. */
  void onBean(Object bean) {
    if (ThreadContext.isHolder(bean)) {
      synchronized (this) {
        contextHolders.add(bean);
        pools.forEach(pool -> pool.context().include(bean));
      }
    }
  }

  void onBeansStarting() {
    rounds.setBeansAreStarting(true);
  }

  void onBeansStarted() {
    rounds.setBeansAreStarting(false);
    hasStarted = true;
  }

  /** Returns whether a bean that is stopped now is part of a close or a failed start. */
  boolean isStopping() {
    return context.isClosed() || !hasStarted;
  }

  /**
   * Returns whether a bean that is destroyed now goes with all the others. A failed start leaves no
   * sign on the context until that is over, and single beans may be removed during a start that
   * succeeds.
   */
  public boolean isDestroying() {
    return context.isClosed()
        || (!hasStarted
            && StackWalker.getInstance()
                .walk(frames ->
                    frames.anyMatch(frame -> frame.getMethodName().equals("destroySingletons"))));
  }

  /**
   * Resumes paused pools and starts the log. The drain begins without this if the event is late.
   */
  public void onCloseEvent() {
    var _ = drain();
    ContextHooks installed;
    synchronized (this) {
      installed = requireNonNull(hooks);
    }
    installed.addStopHooks();
  }

  /** Waits for accepted work before a bean of this phase is stopped. */
  void beforeStop(int phase, boolean holdsExecutor) {
    Drain current = drain();
    if (phase > ExecutorConfigurationSupport.DEFAULT_PHASE) {
      // Servers and consumers stop here. A new round for each would wait for one more queue of the
      // work that they keep sending.
      current.awaitRoundBeforeServer(firstRound());
    } else {
      current.awaitRound(rounds.beginRound(), holdsExecutor);
    }
  }

  /** Waits until all pools are idle. */
  void drainAll() {
    drain().awaitAll();
  }

  /** Closes a pool whose bean is being destroyed with the context. */
  public void close(PoolEngine pool) {
    Drain current = drain();
    current.awaitAll();
    current.close(pool);
  }

  private synchronized int firstRound() {
    return firstRound;
  }

  private Drain drain() {
    Drain begun;
    synchronized (this) {
      if (drain != null) {
        return drain;
      }
      begun = new Drain(pools, timeout.get());
      drain = begun;
      firstRound = rounds.beginRound();
      log = new DrainLog(pools);
    }
    pools.forEach(pool -> pool.dispatcher().resume());
    return begun;
  }
}
