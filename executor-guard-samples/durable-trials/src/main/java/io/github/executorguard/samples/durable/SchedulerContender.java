package io.github.executorguard.samples.durable;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.jdbc.MySQL8JdbcCustomization;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Plain db-scheduler, on a table with only the one index that its polls need. */
record SchedulerContender(String name, Consumer<SchedulerBuilder> tuning, boolean wakesAtCommit)
    implements Contender {
  private static final String SCHEMA =
      """
      create table if not exists scheduled_tasks (
        task_name text, task_instance text, task_data bytea,
        execution_time timestamptz not null, picked boolean not null, picked_by text,
        last_success timestamptz, last_failure timestamptz, consecutive_failures integer,
        last_heartbeat timestamptz, version bigint not null,
        primary key (task_name, task_instance));
      create index if not exists scheduled_tasks_due on scheduled_tasks (execution_time)
      """;

  private static final String MARIADB_SCHEMA =
      """
      create table if not exists scheduled_tasks (
        task_name varchar(100), task_instance varchar(100), task_data blob,
        execution_time datetime(6) not null, picked boolean not null, picked_by varchar(50),
        last_success datetime(6), last_failure datetime(6), consecutive_failures integer,
        last_heartbeat datetime(6), version bigint not null,
        primary key (task_name, task_instance), index (execution_time))
      """;

  static Contender byDefault() {
    return new SchedulerContender("db-scheduler, default", builder -> {}, false);
  }

  /** Claims in batches between these multiples of the thread count, and is woken by each commit. */
  static Contender tuned(int lower, int upper) {
    return new SchedulerContender(
        "db-scheduler, lock-and-fetch %d to %d".formatted(lower, upper),
        builder ->
            builder.pollUsingLockAndFetch(lower, upper).pollingInterval(Duration.ofSeconds(1)),
        true);
  }

  @Override
  public String table() {
    return "scheduled_tasks";
  }

  @Override
  public Instance start(DatabaseServer server, IntConsumer listener) {
    HikariDataSource connections = server.connections(CONNECTIONS);
    JdbcTemplate jdbc = new JdbcTemplate(connections);
    jdbc.execute(server.isPostgresql() ? SCHEMA : MARIADB_SCHEMA);
    TransactionTemplate transaction =
        new TransactionTemplate(new DataSourceTransactionManager(connections));
    Task<Charge> task =
        Tasks.custom("charge", Charge.class)
            .execute((stored, context) ->
                (completed, row) ->
                    transaction.executeWithoutResult(status -> {
                      listener.accept(stored.getData().id());
                      stored.getData().insert(jdbc);
                      row.remove();
                    }));
    SchedulerBuilder builder =
        Scheduler.create(new TransactionAwareDataSourceProxy(connections), task)
            .schedulerName(new SchedulerName.Fixed("benchmark"))
            .threads(THREADS);
    if (!server.isPostgresql()) {
      // Its dialect for MariaDB has no lock-and-fetch, and the one for MySQL works there.
      builder.jdbcCustomization(new MySQL8JdbcCustomization(true));
    }
    tuning.accept(builder);
    Scheduler scheduler = builder.build();
    TransactionSynchronization wake =
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            scheduler.triggerCheckForDueExecutions();
          }
        };
    return new Instance() {
      @Override
      public TransactionTemplate transaction() {
        return transaction;
      }

      @Override
      public void enqueue(Charge charge) {
        scheduler.scheduleIfNotExists(
            task.instance(UUID.randomUUID().toString(), charge),
            Instant.now().truncatedTo(ChronoUnit.MICROS));
        if (wakesAtCommit) {
          TransactionSynchronizationManager.registerSynchronization(wake);
        }
      }

      @Override
      public void work() {
        scheduler.start();
      }

      @Override
      public void close() {
        scheduler.stop();
        connections.close();
      }
    };
  }
}
