package io.github.executorguard.internal.lifecycle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.execution.PoolEngine;
import io.github.executorguard.internal.logging.PoolLog;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the work of some pools, in one step or several that share one timeout. When the time is
 * used up, it closes the pools and counts what is left as lost. Only the closing thread uses it.
 */
public final class Drain {
  /** How long interrupted tasks and failed futures' callbacks get before beans are destroyed. */
  private static final Duration UNWIND = Duration.ofSeconds(1);

  /**
   * Only closing and tests wait for idleness, so polling is cheaper than a signal from every task.
   */
  private static final long POLL = MILLISECONDS.toNanos(1);

  /**
   * Reading every worker's stack is costly, and a task that ends the application seldom does so
   * late.
   */
  private static final long STACK_CHECK_INTERVAL = MILLISECONDS.toNanos(250);

  /** A fifth of the timeout is kept for the tasks that the servers' last requests submit. */
  private static final int RESERVED_PART = 5;

  private final Collection<PoolEngine> pools;
  private final long timeoutNanos;
  private long nanosLeft;
  private long nextStackCheckAt = System.nanoTime();
  private boolean gaveUp;

  public Drain(Collection<PoolEngine> pools, Duration timeout) {
    this.pools = pools;
    this.timeoutNanos = NANOSECONDS.convert(timeout);
    this.nanosLeft = timeoutNanos;
  }

  /**
   * Waits for the tasks of this round. Later ones are accepted and run meanwhile.
   *
   * @param mayOwnLoop whether the bean that stops next may be what ends a long task. A task that
   *     has run for half the timeout then does not hold it up, and has the other half to end in.
   */
  void awaitRound(int round, boolean mayOwnLoop) {
    await(() -> isRoundOver(round, mayOwnLoop));
  }

  /**
   * Waits for the tasks of this round, before a bean that may be a server. The pools stay open if
   * that takes too long, so that one pool's backlog does not fail the requests in flight.
   */
  void awaitRoundBeforeServer(int round) {
    long reserve = timeoutNanos / RESERVED_PART;
    if (!gaveUp) {
      boolean _ = await(() -> isRoundOver(round, true), nanosLeft - reserve);
    }
  }

  private boolean isRoundOver(int round, boolean mayOwnLoop) {
    long loopAge = mayOwnLoop ? timeoutNanos / 2 : Long.MAX_VALUE;
    // Two passes, since a task may submit to a pool that was just checked and then end.
    return Stream.of(pools, pools)
        .flatMap(Collection::stream)
        .noneMatch(pool -> pool.dispatcher().hasWorkBefore(round, loopAge));
  }

  /** Waits until all the pools are idle at the same moment. */
  void awaitAll() {
    await(() -> allAtOnce(pools, Drain::isDrained));
  }

  /** Closes one pool, and waits for what it had accepted. */
  public void close(PoolEngine pool) {
    pool.dispatcher().close();
    await(() -> isDrained(pool));
    pool.lossLog().flush();
  }

  /** Waits until all the pools are idle at the same moment. Returns false on time or interrupt. */
  public static boolean awaitIdle(Collection<PoolEngine> pools, Duration timeout) {
    Predicate<PoolEngine> idle = pool -> pool.isIdle() && !pool.hasDueStoredWork();
    return poll(() -> allAtOnce(pools, idle), NANOSECONDS.convert(timeout));
  }

  /** Checks the condition until it holds. Returns false on time or interrupt. */
  public static boolean poll(BooleanSupplier condition, long nanos) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start >= nanos || Thread.currentThread().isInterrupted()) {
        return false;
      }
      LockSupport.parkNanos(POLL);
    }
    return true;
  }

  private void await(BooleanSupplier done) {
    if (!gaveUp && !await(done, nanosLeft)) {
      giveUp();
    }
  }

  private boolean await(BooleanSupplier done, long nanos) {
    if (done.getAsBoolean()) {
      return true;
    }
    pools.forEach(pool -> pool.dispatcher().resume());
    pools.forEach(pool -> pool.dispatcher().finishWithin(nanos));
    long start = System.nanoTime();
    boolean inTime =
        poll(
            () -> {
              excludeClosingTasks();
              return done.getAsBoolean();
            },
            nanos);
    nanosLeft -= System.nanoTime() - start;
    return inTime;
  }

  private void giveUp() {
    gaveUp = true;
    if (Thread.currentThread().isInterrupted()) {
      PoolLog.warn("Interrupted while the pools were draining; they close now.");
    }
    pools.forEach(pool -> pool.dispatcher().close());
    pools.forEach(pool -> pool.dispatcher().abort());
    poll(() -> allAtOnce(pools, Drain::isDrained), UNWIND.toNanos());
    for (PoolEngine pool : pools) {
      pool.meters().updateDroppedCounter();
      pool.lossLog().flush();
    }
  }

  private static boolean isDrained(PoolEngine pool) {
    return pool.dispatcher().isDrained() && pool.notifier().isDrained();
  }

  /** A task in one pool may submit to another that was just seen idle; the count shows that. */
  private static boolean allAtOnce(Collection<PoolEngine> pools, Predicate<PoolEngine> idle) {
    long before = submitted(pools);
    return pools.stream().allMatch(idle) && before == submitted(pools);
  }

  private static long submitted(Collection<PoolEngine> pools) {
    return pools.stream().mapToLong(pool -> pool.dispatcher().counters().submitted()).sum();
  }

  /** A task that is closing the application waits for this drain, which must not wait for it. */
  private void excludeClosingTasks() {
    if (System.nanoTime() - nextStackCheckAt < 0) {
      return;
    }
    for (PoolEngine pool : pools) {
      pool.notifier().excludeFromClose(Drain::isClosing);
      for (Worker worker : pool.dispatcher().working()) {
        if (worker.awaitsClosingTask() || isClosing(worker.thread())) {
          pool.dispatcher().excludeFromClose(worker);
        }
      }
    }
    nextStackCheckAt = System.nanoTime() + STACK_CHECK_INTERVAL;
  }

  private static boolean isClosing(@Nullable Thread thread) {
    return thread == Thread.currentThread()
        || (thread != null
            && Stream.of(thread.getStackTrace())
                .anyMatch(frame ->
                    frame.getClassName().equals("java.lang.Runtime")
                        && frame.getMethodName().equals("exit")));
  }
}
