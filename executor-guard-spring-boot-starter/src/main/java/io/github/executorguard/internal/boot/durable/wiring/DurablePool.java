package io.github.executorguard.internal.boot.durable.wiring;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolReport;
import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.durable.database.CallTable;
import io.github.executorguard.internal.boot.durable.execution.MethodRunner;
import io.github.executorguard.internal.boot.durable.execution.PoolScheduler;
import io.github.executorguard.internal.boot.durable.execution.PoolWork;
import io.github.executorguard.internal.boot.durable.execution.SynchronousCalls;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogDiagnosis;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogFigures;
import io.github.executorguard.internal.boot.durable.transaction.CallerTransactions;
import io.github.executorguard.internal.boot.settings.GlobalProperties.DurableProperties;
import io.github.executorguard.internal.execution.StoredWork;
import io.github.executorguard.internal.text.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A pool with durable methods. Calls can be stored whether or not it is running them. */
public final class DurablePool implements StoredWork {
  private static final Log LOG = LogFactory.getLog(Durable.class);

  /** A call that was stored elsewhere waits for up to one poll, however idle the pool is. */
  private static final int POLLS_OF_PATIENCE = 2;

  /** Equal for one key, so that a transaction of many calls wakes the pool once for each. */
  private record WakeUp(DurablePool pool, @Nullable String key) implements Runnable {
    @Override
    public void run() {
      pool.wakeUp(key);
    }
  }

  final PoolWork work;
  private final CallerTransactions transactions;
  private final SynchronousCalls synchronous;
  private volatile @Nullable PoolScheduler scheduler;

  DurablePool(PoolWork work, CallerTransactions transactions) {
    this.work = work;
    this.transactions = transactions;
    this.synchronous = new SynchronousCalls(work, transactions);
  }

  public CallTable table() {
    return work.table();
  }

  public BacklogFigures figures() {
    return work.monitor().figures();
  }

  void store(MethodRunner method, @Nullable Object payload, Supplier<@Nullable String> taskKey) {
    String name = method.method().name();
    try {
      String key =
          work.pool().profile().ordered() ? Objects.requireNonNullElse(taskKey.get(), name) : null;
      boolean propagates = work.pool().profile().propagateContext();
      String data =
          method.format().write(payload, propagates ? method.context().get().capture() : null);
      if (synchronous.covers(method)) {
        synchronous.run(method, key, data);
        return;
      }
      transactions.store(
          connection -> table().insert(connection, name, key, data, method.schedule().delay()),
          new WakeUp(this, key),
          failure -> lost(name, failure));
      work.monitor().stored();
    } catch (RuntimeException e) {
      if (transactions.hasEnded()) {
        lost(name, e);
      } else {
        work.monitor().storeFailed();
      }
      throw e;
    }
  }

  /** The caller's own work has committed, and the exception may reach nobody. */
  private void lost(String method, RuntimeException failure) {
    work.monitor().storeFailed();
    LOG.error(
        "A call of '%s' in pool '%s' is lost: it was made after its transaction ended, and could not be stored."
            .formatted(method, work.name()),
        failure);
  }

  /** Retries the dead call with this id, or with null all dead calls. */
  public int retryDead(@Nullable String id) {
    int retried = table().retryDead(id);
    if (retried > 0) {
      LOG.info("Pool '%s' will retry %d dead calls.".formatted(work.name(), retried));
      wakeUp(null);
    }
    return retried;
  }

  public boolean discardDead(String id) {
    String key = table().keyOf(id);
    boolean discarded = table().discardDead(id);
    if (discarded) {
      LOG.warn("Pool '%s' discarded dead call %s.".formatted(work.name(), Text.oneLine(id)));
      wakeUp(key);
    }
    return discarded;
  }

  private void wakeUp(@Nullable String key) {
    PoolScheduler current = scheduler;
    if (current != null && key != null) {
      current.keyHasChanged(key);
    } else if (current != null) {
      current.workIsDue();
    }
  }

  @Override
  public boolean hasDueWork() {
    return scheduler != null && work.settings().run() && table().hasDue(work.methods().keySet());
  }

  @Override
  public PoolReport correct(PoolReport own) {
    GuardedExecutor pool = work.pool();
    DurableProperties settings = work.settings();
    Duration patience = settings.pollInterval().multipliedBy(POLLS_OF_PATIENCE);
    return new BacklogDiagnosis(
            own, pool.profile(), pool.getActiveCount(), figures(), settings.run(), patience)
        .report();
  }

  /** The caller serialises starts and stops. */
  void start(BooleanSupplier closing) {
    if (scheduler == null) {
      PoolScheduler started = new PoolScheduler(work, closing);
      scheduler = started;
      started.start();
    }
  }

  void stop() {
    PoolScheduler current = scheduler;
    scheduler = null;
    if (current != null) {
      current.stop();
    }
  }
}
