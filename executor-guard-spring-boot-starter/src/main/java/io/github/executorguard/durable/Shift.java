package io.github.executorguard.durable;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.kagkarlsson.scheduler.task.Execution;
import io.github.executorguard.internal.text.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.IntFunction;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** A durable pool's work from a start of the context to the next stop: its threads and claims. */
final class Shift implements Poller.Source {
  private static final Log LOG = LogFactory.getLog(Durable.class);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);
  private static final Duration RELEASE_TIME = Duration.ofSeconds(2);

  /** The version of a row at its first claim. */
  private static final int FIRST_CLAIM = 2;

  /** Any row may be caught in one crash, or two. */
  private static final int CRASHES_TO_SUSPECT = 2;

  private static final Duration CENSUS_INTERVAL = Duration.ofSeconds(5);

  /** The census takes no more than a hundredth of one connection's time. */
  private static final int CENSUS_PAUSE = 100;

  private final Set<String> unknown = ConcurrentHashMap.newKeySet();
  private final DurablePool owner;
  private final WorkTable table;
  private final ScheduledThreadPoolExecutor housekeeper;
  private final ScheduledThreadPoolExecutor keeper;
  private final Leases leases;
  private final Feeder feeder;
  private final Poller poller;
  private boolean pollsFail;

  Shift(DurablePool owner) {
    this.owner = owner;
    this.table = owner.table();
    Timing timing = owner.timing;
    // Heartbeats and endings have threads of their own, which no census or recovery can hold up.
    keeper = executor("keeper");
    housekeeper = executor("housekeeper");
    leases =
        new Leases(
            owner.name, table, timing.retries(), timing.heartbeat(), keeper, owner.meters::retried);
    poller =
        Poller.create(
            this,
            owner.database,
            table,
            timing.pollInterval(),
            timing.heartbeat(),
            threads("poller"),
            housekeeper);
    feeder =
        new Feeder(
            owner.pool,
            leases,
            name -> requireNonNull(owner.handler(name)),
            owner.database.budget,
            timing.pollInterval(),
            poller::triggerCheckForDueExecutions);
    leases.onRelease(feeder::reconsider);
  }

  /** The settings that pace a shift. */
  record Timing(Duration pollInterval, Duration heartbeat, RetryPolicy retries) {}

  private ScheduledThreadPoolExecutor executor(String role) {
    ScheduledThreadPoolExecutor executor =
        new ScheduledThreadPoolExecutor(2, threads(role), new ThreadPoolExecutor.DiscardPolicy());
    executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    return executor;
  }

  /** Only the poller keeps the JVM alive, as an application that does nothing else needs. */
  private ThreadFactory threads(String role) {
    CustomizableThreadFactory threads =
        new CustomizableThreadFactory("durable-" + role + "-" + owner.name + "-");
    threads.setDaemon(!role.equals("poller"));
    return threads;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the tasks end with the executor
  void start() {
    threads("feeder").newThread(feeder).start();
    long tick =
        Collections.min(List.of(LONGEST_WAIT, owner.timing.heartbeat().dividedBy(2))).toNanos();
    keeper.scheduleWithFixedDelay(
        () -> {
          feeder.handBackOlderThan(LONGEST_WAIT);
          leases.tendAll();
        },
        tick,
        tick,
        NANOSECONDS);
    housekeeper.execute(this::takeCensus);
    poller.start();
  }

  void setClaiming(boolean claiming) {
    feeder.setClaiming(claiming);
  }

  void workIsDue() {
    feeder.workIsDue();
  }

  /** Lets go of what the pool's drain left. An unreachable database holds this up only briefly. */
  void stop() {
    feeder.close();
    poller.stop();
    keeper.setExecuteExistingDelayedTasksAfterShutdownPolicy(true);
    keeper.execute(leases::releaseAll);
    keeper.shutdown();
    try {
      boolean unused = keeper.awaitTermination(RELEASE_TIME.toNanos(), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (leases.size() > 0) {
      LOG.warn(
          "Pool '%s' could not hand back %d rows. They will run once their heartbeats are missed."
              .formatted(owner.name, leases.size()));
    }
  }

  @Override
  public void poll(IntFunction<List<Execution>> claimer) {
    int room = feeder.beginPoll();
    List<Claim> claims = new ArrayList<>();
    Deque<Execution> rows = new ArrayDeque<>();
    boolean more = room == 0;
    try {
      if (room > 0) {
        rows.addAll(table.replanner.watch(() -> claimer.apply(room)));
        boolean full = rows.size() == room;
        for (; !rows.isEmpty(); rows.remove()) {
          admit(rows.element(), claims);
        }
        more = full;
        if (pollsFail) {
          pollsFail = false;
          LOG.info("Pool '%s' can claim work again.".formatted(owner.name));
        }
      }
    } catch (RuntimeException e) {
      if (!pollsFail) {
        pollsFail = true;
        LOG.warn("Pool '%s' cannot claim work, and will keep trying.".formatted(owner.name), e);
      }
    } finally {
      rows.forEach(leases::decline);
      feeder.endPoll(claims, more);
    }
  }

  private void admit(Execution row, List<Claim> runnable) {
    String name = row.getTaskName();
    if (owner.handler(name) != null) {
      boolean suspect = row.version > FIRST_CLAIM && table.crashes(row) >= CRASHES_TO_SUSPECT;
      Claim claim = new Claim(row, suspect);
      if (leases.hold(claim)) {
        runnable.add(claim);
      }
      return;
    }
    leases.decline(row);
    if (unknown.add(name)) {
      LOG.warn(
          ("Table %s has calls named '%s', and no @Durable method of pool '%s' here has that name."
                  + " They are kept for an instance that has one.")
              .formatted(table.name(), Text.oneLine(name), owner.name));
    }
  }

  @Override
  public void recover(Execution row) {
    if (table.recover(row)) {
      owner.meters.retried();
      feeder.workIsDue();
    }
  }

  @Override
  public List<String> unknownNames() {
    return unknown.stream().filter(name -> owner.handler(name) == null).toList();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task ends with the executor
  private void takeCensus() {
    long pause = Math.min(owner.timing.pollInterval().toNanos(), CENSUS_INTERVAL.toNanos());
    try {
      pause = Math.max(pause, CENSUS_PAUSE * owner.meters.refresh(table::census));
    } catch (RuntimeException e) {
      LOG.debug("The meters of pool '%s' keep their last values.".formatted(owner.name), e);
    } finally {
      housekeeper.schedule(this::takeCensus, pause, NANOSECONDS);
    }
  }
}
