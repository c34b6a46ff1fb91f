package io.github.executorguard.durable;

import com.github.kagkarlsson.scheduler.PollingStrategyConfig;
import com.github.kagkarlsson.scheduler.Resolvable;
import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.SystemClock;
import com.github.kagkarlsson.scheduler.TaskResolver;
import com.github.kagkarlsson.scheduler.Waiter;
import com.github.kagkarlsson.scheduler.event.SchedulerListeners;
import com.github.kagkarlsson.scheduler.jdbc.JdbcTaskRepository;
import com.github.kagkarlsson.scheduler.logging.LogLevel;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.Execution;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * db-scheduler, fitted to one pool's table. It polls, claims rows and finds those whose instance
 * has stopped. It runs nothing: it cannot resize, expects no rejection, and sends no heartbeat for
 * a row that has yet to start, so its repository passes each batch to the {@link Source} instead.
 * None of this is a bean, so an application's own db-scheduler never sees it.
 */
final class Poller extends Scheduler {
  private static final int MISSED_HEARTBEATS = 3;

  /** What the poller works for. */
  interface Source {
    /** Called at each poll, with a function that claims up to so many due rows. */
    void poll(IntFunction<List<Execution>> claim);

    /** Called with a row whose heartbeats have stopped. */
    void recover(Execution row);

    /** The names to leave for other instances. */
    List<String> unknownNames();
  }

  private Poller(
      Repository repository,
      TaskResolver resolver,
      SchedulerName name,
      Duration pollInterval,
      Duration heartbeat,
      ThreadFactory threads,
      ScheduledExecutorService housekeeper) {
    super(
        new SystemClock(),
        repository,
        repository,
        resolver,
        1,
        Executors.newSingleThreadExecutor(threads), // for db-scheduler to shut down, and never used
        name,
        new Waiter(pollInterval),
        heartbeat,
        MISSED_HEARTBEATS,
        new ArrayList<>(),
        List.of(),
        PollingStrategyConfig.DEFAULT_SELECT_FOR_UPDATE,
        ChronoUnit.MILLENNIA.getDuration(),
        Duration.ofSeconds(1),
        LogLevel.WARN,
        true,
        List.of(),
        Executors.newSingleThreadExecutor(threads),
        housekeeper);
  }

  /** Returns a poller that is yet to be started. Stopping it shuts the housekeeper down. */
  static Poller create(
      Source source,
      Database database,
      WorkTable table,
      Duration pollInterval,
      Duration heartbeat,
      ThreadFactory threads,
      ScheduledExecutorService housekeeper) {
    SchedulerName name = new SchedulerName.Fixed(UUID.randomUUID().toString());
    Resolver resolver = new Resolver(source);
    Repository repository = new Repository(source, database, table, resolver, name);
    return new Poller(repository, resolver, name, pollInterval, heartbeat, threads, housekeeper);
  }

  private static final class Repository extends JdbcTaskRepository {
    private final Source source;

    Repository(
        Source source, Database database, WorkTable table, Resolver resolver, SchedulerName name) {
      super(
          database.dataSource,
          true,
          Dialect.of(database.product, table.replanner),
          table.name(),
          resolver,
          name,
          new Bytes(),
          false,
          new SystemClock());
      this.source = source;
    }

    @Override
    public List<Execution> lockAndGetDue(Instant now, int limit) {
      source.poll(room -> super.lockAndGetDue(Instant.now(), room));
      return List.of();
    }
  }

  /** Resolves every name, since db-scheduler deletes the rows of those that stay unresolved. */
  @SuppressWarnings("rawtypes") // as in the signature that it overrides
  private static final class Resolver extends TaskResolver {
    private final Source source;
    private final Task<byte[]> anyTask;

    Resolver(Source source) {
      super(new SchedulerListeners(List.of()), new SystemClock(), List.of());
      this.source = source;
      this.anyTask = recoveredBy(source::recover);
    }

    private static Task<byte[]> recoveredBy(Consumer<Execution> recover) {
      return Tasks.custom("durable", byte[].class)
          .onDeadExecution((dead, operations) -> recover.accept(dead.getExecution()))
          .execute(
              (instance, context) -> {
                throw new IllegalStateException("Claimed rows go to the pool.");
              });
    }

    @Override
    public Optional<Task> resolve(Resolvable row, boolean excludeIfUnresolved) {
      return Optional.of(anyTask);
    }

    @Override
    public List<UnresolvedTask> getUnresolved() {
      return source.unknownNames().stream()
          .map(name -> new UnresolvedTask(name, Instant.EPOCH))
          .toList();
    }
  }

  /** Leaves the payload unread, so that an unreadable one fails only its own attempt. */
  private static final class Bytes implements Serializer {
    @Override
    public byte[] serialize(Object data) {
      return (byte[]) data;
    }

    @Override
    public <T> T deserialize(Class<T> type, byte[] data) {
      return type.cast(data);
    }
  }
}
