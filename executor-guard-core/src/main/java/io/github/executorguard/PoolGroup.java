package io.github.executorguard;

import io.github.executorguard.internal.dispatch.RequestThreadBudget;
import io.github.executorguard.internal.lifecycle.ContextPools;
import io.github.executorguard.internal.lifecycle.Drain;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

/**
 * The pools of one application context. They share the server's request threads, and one deadline
 * when the context closes. Their accepted work runs before any bean is stopped or destroyed.
 * Thread-safe.
 *
 * <p>Every {@link GuardedExecutor} bean joins its context's group by itself.
 */
public final class PoolGroup {
  /** How long pools may drain unless set otherwise. It fits in Kubernetes' default 30 s. */
  public static final Duration DEFAULT_SHUTDOWN_TIMEOUT = Duration.ofSeconds(25);

  private static final String BEAN_NAME = PoolGroup.class.getName();

  private final List<GuardedExecutor> pools = new CopyOnWriteArrayList<>();
  final ContextPools members;
  private final RequestThreadBudget requestThreads = new RequestThreadBudget();
  private volatile Duration shutdownTimeout = DEFAULT_SHUTDOWN_TIMEOUT;

  private PoolGroup(ConfigurableApplicationContext context) {
    members = new ContextPools(context, this::shutdownTimeout);
  }

  /** Returns the context's group. */
  public static PoolGroup of(ApplicationContext context) {
    ConfigurableListableBeanFactory beans =
        ((ConfigurableApplicationContext) context).getBeanFactory();
    synchronized (beans) {
      if (beans.getSingleton(BEAN_NAME) instanceof PoolGroup existing) {
        return existing;
      }
      PoolGroup group = new PoolGroup((ConfigurableApplicationContext) context);
      beans.registerSingleton(BEAN_NAME, group);
      return group;
    }
  }

  /** Returns the pools that have been created and not destroyed. */
  public List<GuardedExecutor> pools() {
    return List.copyOf(pools);
  }

  /**
   * Waits until no pool has a task or a future's callback running or waiting, so that a test of
   * asynchronous code needs no sleep.
   *
   * @return false if the time passed first, or the thread was interrupted
   */
  public boolean awaitIdle(Duration timeout) {
    return Drain.awaitIdle(members.engines(), timeout);
  }

  /** Sets how long the pools may drain, all together. The default is 25 s. */
  public void setShutdownTimeout(Duration timeout) {
    Assert.isTrue(!timeout.isNegative(), "The shutdown timeout must not be negative");
    this.shutdownTimeout = timeout;
  }

  /** Returns how long the pools may drain: the group's time, or the longest set on a pool. */
  public Duration shutdownTimeout() {
    Duration longest = shutdownTimeout;
    for (GuardedExecutor pool : pools) {
      Duration own = pool.awaitTermination();
      longest = own != null && own.compareTo(longest) > 0 ? own : longest;
    }
    return longest;
  }

  /**
   * Tells the group how many platform threads serve requests. A pool without its own {@code
   * maxHeldCallers} may then hold half of them, and all such pools together three quarters.
   */
  public void setRequestThreads(int threads) {
    Assert.isTrue(threads > 0, "The number of request threads must be positive");
    requestThreads.setRequestThreads(threads);
  }

  /** Returns how many platform threads serve requests, if the group was told. */
  public OptionalInt requestThreads() {
    return requestThreads.requestThreads();
  }

  void add(GuardedExecutor pool) {
    pools.add(pool);
    members.add(pool.engine);
    pool.engine.callers().share(requestThreads);
  }

  void remove(GuardedExecutor pool) {
    pools.remove(pool);
    members.remove(pool.engine);
  }
}
