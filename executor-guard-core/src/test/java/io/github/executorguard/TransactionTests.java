package io.github.executorguard;

import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.PoolProfile.Rejection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** No transaction passes from a task to another, or between a task and its caller. */
class TransactionTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();
  private final HikariDataSource connections = new HikariDataSource();
  private final JdbcTemplate jdbc = new JdbcTemplate(connections);
  private final DataSourceTransactionManager manager =
      new DataSourceTransactionManager(connections);

  @BeforeEach
  void createTable() {
    connections.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
    jdbc.execute("create table notes (text varchar(20))");
  }

  @AfterEach
  void closeConnections() {
    connections.close();
  }

  private void write(String text) {
    jdbc.update("insert into notes values (?)", text);
  }

  private void leaveOpen() {
    manager.getTransaction(TransactionDefinition.withDefaults());
    write("left open");
  }

  private void assertOnlyCommitted(String... texts) {
    assertThat(jdbc.queryForList("select text from notes", String.class))
        .containsExactlyInAnyOrder(texts);
    assertThat(connections.getHikariPoolMXBean().getActiveConnections()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionThatATaskLeavesOpenIsRolledBackAndLogged(SubmitMethod way) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5));
    List<Integer> endings = new CopyOnWriteArrayList<>();
    way.submit(
        pool,
        () -> {
          leaveOpen();
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                  endings.add(status);
                }
              });
        });
    way.submit(
        pool,
        () -> new TransactionTemplate(manager).executeWithoutResult(status -> write("later")));
    settle(pool);

    assertOnlyCommitted("later");
    assertThat(endings).containsExactly(TransactionSynchronization.STATUS_ROLLED_BACK);
    assertThat(fixture.log)
        .anyMatch(line -> line.contains("left a transaction open in pool 'pool'"));
  }

  @Test
  void soIsOneThatACallbackOrATaskOnItsCallerLeavesOpen() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS));
    fixture.fill(pool, 1).get(0).thenRun(this::leaveOpen);

    pool.execute(this::leaveOpen);
    write("caller");
    fixture.release();
    settle(pool);
    pool.execute(() -> write("later"));
    settle(pool);

    assertOnlyCommitted("caller", "later");
  }

  @Test
  void aDecoratorsTransactionIsNotTakenForOneThatWasLeftOpen() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5));
    pool.setTaskDecorator(
        task -> () -> new TransactionTemplate(manager).executeWithoutResult(status -> task.run()));

    pool.submit(() -> write("decorated"));
    settle(pool);

    assertOnlyCommitted("decorated");
  }

  @Test
  void underCallerRunsACallerInATransactionIsHeldWhileTheTaskRunsOutsideIt() {
    GuardedExecutor pool =
        fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS).blockTimeout(ofMillis(1)));
    fixture.fill(pool, 1);

    new TransactionTemplate(manager)
        .executeWithoutResult(status -> {
          write("caller");
          CompletableFuture<Integer> held =
              pool.submitCompletable(() -> {
                write("task");
                return pool.snapshot().heldCallers();
              });
          assertThat(held).isCompletedWithValue(1);
          status.setRollbackOnly();
        });

    assertOnlyCommitted("task");
  }

  @Test
  void aCallersScopeWithoutATransactionSurvivesOneThatItsTaskLeavesOpen() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS));
    fixture.fill(pool, 1);
    TransactionTemplate scope = new TransactionTemplate(manager);
    scope.setPropagationBehavior(TransactionDefinition.PROPAGATION_SUPPORTS);

    scope.executeWithoutResult(status -> {
      write("before");
      pool.execute(this::leaveOpen);
      write("after");
    });

    assertOnlyCommitted("before", "after");
  }

  @Test
  void anInterruptedCallerInATransactionIsHeldAllTheSame() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS));
    fixture.fill(pool, 1);

    new TransactionTemplate(manager)
        .executeWithoutResult(status -> {
          Thread.currentThread().interrupt();
          Future<?> task = pool.submit(() -> write("task"));
          assertThat(Thread.interrupted()).isTrue();
          assertThat(task).isDone();
        });
  }
}
