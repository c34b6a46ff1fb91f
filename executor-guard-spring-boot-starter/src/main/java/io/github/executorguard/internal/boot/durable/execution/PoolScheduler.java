package io.github.executorguard.internal.boot.durable.execution;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.event.AbstractSchedulerListener;
import com.github.kagkarlsson.scheduler.event.SchedulerListener.SchedulerEventType;
import com.github.kagkarlsson.scheduler.task.Execution;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.durable.database.ClaimedRow;
import io.github.executorguard.internal.boot.durable.database.Database;
import io.github.executorguard.internal.boot.durable.database.OrderedTable;
import io.github.executorguard.internal.boot.durable.database.SchedulerDataSource;
import io.github.executorguard.internal.boot.durable.database.SchedulerDialect;
import io.github.executorguard.internal.boot.settings.GlobalProperties.DurableProperties;
import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import io.github.executorguard.internal.settings.Bounds;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One pool's db-scheduler, from a start of the application to the next stop. It polls, claims rows,
 * sends their heartbeats and finds those whose instance has stopped. None of it is a bean, so an
 * application's own db-scheduler never sees it.
 */
public final class PoolScheduler {
  private static final Log LOG = LogFactory.getLog(Durable.class);

  /** The fewest that db-scheduler allows. */
  private static final int MISSED_HEARTBEATS = 4;

  /** How long an unreachable database may hold up the hand-back of rows at a stop. */
  private static final Duration STOP_WAIT = Duration.ofSeconds(2);

  private final PoolWork work;
  private final BooleanSupplier closing;
  private final boolean allHoldConnections;
  private final ClaimLimiter limiter;
  private final ClaimExecutor executor;
  private final @Nullable KeyAdvancer keys;
  private final AttemptHandler handler;
  private final LoopExecutor housekeeper;
  private final Scheduler scheduler;

  /** Claims nothing once {@code closing} is true. */
  public PoolScheduler(PoolWork work, BooleanSupplier closing) {
    this.work = work;
    this.closing = closing;
    DurableProperties settings = work.settings();
    Database database = work.table().database;
    allHoldConnections =
        work.methods().values().stream().allMatch(method -> method.transaction().holdsConnection());
    limiter = new ClaimLimiter(this::capacity, settings, this::poll);
    executor = new ClaimExecutor(limiter, threads("claim"));
    OrderedTable ordered = work.table().ordered;
    keys =
        ordered == null || !settings.run()
            ? null
            : new KeyAdvancer(work, ordered, limiter::workIsDue, threads("keys"));
    handler = new AttemptHandler(work, limiter, executor, keys == null ? key -> {} : keys::advance);
    // Heartbeats, the search for dead instances' rows, the monitor, and the sweep of keys.
    housekeeper = new LoopExecutor(4, threads("housekeeper"));
    SchedulerDialect dialect = new SchedulerDialect(database.dialect, this::beginPoll);
    scheduler =
        Scheduler.create(
                new SchedulerDataSource(database, work.monitor()::tableIsLarge),
                work.methods().values().stream().<Task<?>>map(this::task).toList())
            .tableName(work.table().name)
            .schedulerName(new SchedulerName.Fixed(UUID.randomUUID().toString()))
            .jdbcCustomization(dialect)
            .serializer(dialect)
            .executorService(executor)
            .dueExecutor(new LoopExecutor(1, threads("poller")))
            .housekeeperExecutor(housekeeper)
            .pollingInterval(settings.pollInterval())
            // Out of the way of the limiter, which sizes each claim.
            .threads(1)
            .pollUsingLockAndFetch(0, Integer.MAX_VALUE)
            // So that a row is taken over after three times the setting.
            .heartbeatInterval(settings.heartbeat().multipliedBy(3).dividedBy(MISSED_HEARTBEATS))
            .missedHeartbeatsLimit(MISSED_HEARTBEATS)
            // Calls of a method that this instance lacks are kept for one that has it.
            .deleteUnresolvedAfter(ChronoUnit.MILLENNIA.getDuration().multipliedBy(100))
            .addSchedulerListener(
                new AbstractSchedulerListener() {
                  @Override
                  public void onSchedulerEvent(SchedulerEventType type) {
                    if (type == SchedulerEventType.UNRESOLVED_TASK) {
                      workIsDue(); // the next poll reads past that name
                    }
                  }
                })
            .shutdownMaxWait(STOP_WAIT)
            .build();
  }

  /** The work is done in the completion handler, since only that is given the row's removal. */
  private Task<byte[]> task(MethodRunner method) {
    return Tasks.custom(method.method().name(), byte[].class)
        .onDeadExecution((dead, operations) -> recover(dead.getExecution()))
        .execute((instance, context) ->
            (complete, operations) -> handler.handle(method, context.getExecution(), operations));
  }

  private void recover(Execution execution) {
    if (new ClaimedRow(work.table(), execution).recover()) {
      work.monitor().retried();
      workIsDue();
    }
  }

  /** Only the poller keeps the JVM alive, as an application that does nothing else needs. */
  private ThreadFactory threads(String role) {
    AtomicInteger count = new AtomicInteger();
    return job -> {
      String name = "durable-%s-%s-%d".formatted(role, work.name(), count.incrementAndGet());
      Thread thread = new Thread(null, job, name, 0, /* inheritThreadLocals= */ false);
      thread.setContextClassLoader(PoolScheduler.class.getClassLoader());
      thread.setDaemon(!role.equals("poller"));
      return thread;
    };
  }

  private ClaimLimiter.Capacity capacity() {
    if (handler.isStopped() || closing.getAsBoolean() || !work.pool().isRunning()) {
      return new ClaimLimiter.Capacity(0, 0);
    }
    // An adaptive limit rises only while tasks wait for it, so a few more than it allows are sent.
    int limit = ThreadPoolExecutorView.engineOf(work.pool()).dispatcher().status().limit();
    int threads = Math.min(Bounds.threadsBeforeQueue(work.pool().profile()), limit + 1 + limit / 4);
    int connections = work.table().database.budget.shareOf(threads);
    return new ClaimLimiter.Capacity(allHoldConnections ? connections : threads, connections);
  }

  private int beginPoll() {
    // A pool that has shrunk or is closing still has its earlier attempts.
    executor.resize(Math.max(capacity().attempts(), handler.attemptsInPool()));
    return limiter.beginPoll();
  }

  private void poll() {
    scheduler.triggerCheckForDueExecutions();
  }

  /** Work has been committed on this instance. */
  public void workIsDue() {
    limiter.workIsDue();
  }

  /** A call of this key has been committed or discarded on this instance. */
  public void keyHasChanged(String key) {
    if (keys != null) {
      keys.advanceSoon(key);
    }
  }

  public void start() {
    housekeeper.repeat(work.monitor()::refresh);
    if (keys != null) {
      housekeeper.repeat(keys::sweep);
    }
    if (work.settings().run()) {
      scheduler.start();
    }
    LOG.info(describe());
  }

  private String describe() {
    if (!work.settings().run()) {
      return "Pool '%s' stores durable calls in table %s, and runs none: durable.run is false."
          .formatted(work.name(), work.table().name);
    }
    PoolProfile profile = work.pool().profile();
    if (profile.growth() == PoolProfile.Growth.ADAPTIVE) {
      return "Pool '%s' runs the durable calls in table %s, and finds how many to run at a time."
          .formatted(work.name(), work.table().name);
    }
    int threads = Bounds.threadsBeforeQueue(profile);
    int attempts = capacity().attempts();
    String why = "";
    if (attempts < threads) {
      why = " That is its share of the connection pool, with one left for heartbeats.";
    } else if (threads < profile.maxSize()) {
      why = " The backlog does not fill its queue: set growth to threads-first to use max-size.";
    }
    return "Pool '%s' runs the durable calls in table %s, %d at a time.%s"
        .formatted(work.name(), work.table().name, attempts, why);
  }

  /** Hands back what the pool's drain left. */
  public void stop() {
    if (keys != null) {
      keys.stop();
    }
    handler.stop();
    scheduler.stop();
  }
}
