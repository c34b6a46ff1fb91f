package io.github.executorguard.durable;

import static io.github.executorguard.durable.Cluster.TABLE;
import static io.github.executorguard.durable.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import io.github.executorguard.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class EnqueueTests {
  /** Whatever runs in these tests was started by its commit, not by a poll. */
  private static final String NO_POLLS = "durable.poll-interval=1h";

  @RegisterExtension final Cluster cluster = new Cluster();

  private Instance start(boolean autoCommit) {
    return cluster
        .instance(NO_POLLS)
        .with(instance -> instance.connections.setAutoCommit(autoCommit))
        .start(Billing.class);
  }

  private void assertCharged(String... accounts) {
    eventually().until(() -> cluster.charged().size() >= accounts.length && cluster.rows() == 0);
    assertThat(cluster.charged()).containsExactlyInAnyOrder(accounts);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCallWithoutATransactionRunsOnThePool(boolean autoCommit) {
    Instance app = start(autoCommit);

    app.billing().charge("ada");

    assertCharged("ada");
    assertThat(app.billing().attempts().get(0).thread()).startsWith("billing-");
    eventually().until(() -> app.pool().snapshot().count(Outcome.COMPLETED) == 1);
    assertThat(app.pool().snapshot().submitted()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCallSharesTheFateOfItsTransaction(boolean autoCommit) {
    Instance app = start(autoCommit);

    app.transaction.executeWithoutResult(status -> {
      app.billing().charge("rolled back");
      status.setRollbackOnly();
    });
    app.transaction.executeWithoutResult(status -> {
      app.billing().charge("committed");
      assertThat(cluster.rows()).isZero();
      Object savepoint = status.createSavepoint();
      app.billing().charge("undone");
      status.rollbackToSavepoint(savepoint);
    });

    assertCharged("committed");
    assertThat(app.billing().attempts()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void callsFromTransactionCallbacksAreCommitted(boolean autoCommit) {
    Instance app = start(autoCommit);
    for (String fate : List.of("commit", "rollback")) {
      app.transaction.executeWithoutResult(status -> {
        TransactionSynchronizationManager.registerSynchronization(
            new TransactionSynchronization() {
              @Override
              public void beforeCommit(boolean readOnly) {
                app.billing().charge("before commit");
              }

              @Override
              public void afterCommit() {
                app.billing().charge("after commit");
              }

              @Override
              public void afterCompletion(int outcome) {
                if (fate.equals("rollback")) {
                  app.billing().charge("after rollback");
                }
              }
            });
        if (fate.equals("rollback")) {
          status.setRollbackOnly();
        }
      });
    }

    assertCharged("before commit", "after commit", "after rollback");
  }

  /** Calls from where a {@code @TransactionalEventListener} runs. */
  private static void chargeAfterCompletion(Instance app, String account) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCompletion(int outcome) {
            app.billing().charge(account);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theListenerOfAReadOnlyTransactionCanCall(boolean autoCommit) {
    Instance app = start(autoCommit);
    app.transaction.setReadOnly(true);

    app.transaction.executeWithoutResult(status -> chargeAfterCompletion(app, "ada"));

    assertCharged("ada");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theListenerOfAnotherResourcesTransactionLeavesTheCallersOpen(boolean autoCommit) {
    Instance app = start(autoCommit);
    TransactionTemplate foreign =
        new TransactionTemplate(
            new DataSourceTransactionManager(new DelegatingDataSource(app.connections)));

    app.transaction.executeWithoutResult(outer -> {
      app.bean(JdbcTemplate.class).update("insert into charges values ('rolled back')");
      foreign.executeWithoutResult(inner -> chargeAfterCompletion(app, "ada"));
      outer.setRollbackOnly();
    });

    assertCharged("ada");
  }

  @Test
  void aListenerNeedsNoSecondConnection() {
    Instance app =
        cluster
            .instance(NO_POLLS)
            .with(one -> one.connections.setMaximumPoolSize(1))
            .start(Billing.class);

    app.transaction.executeWithoutResult(status -> chargeAfterCompletion(app, "ada"));

    assertCharged("ada");
  }

  @Test
  void aCallInAScopeWithoutATransactionIsCommittedAtOnce() {
    Instance app = start(false);
    TransactionTemplate outside = new TransactionTemplate(app.transaction.getTransactionManager());
    outside.setPropagationBehavior(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);

    app.transaction.executeWithoutResult(status -> {
      outside.executeWithoutResult(none -> app.billing().charge("ada"));
      status.setRollbackOnly();
    });

    assertCharged("ada");
  }

  @Test
  void aReadOnlyTransactionIsRefused() {
    Instance app = start(true);
    app.transaction.setReadOnly(true);

    assertThatThrownBy(() -> app.chargeTogether("ada")).hasMessageContaining("read-only");
    assertThat(app.billing().attempts()).isEmpty();
    assertThat(cluster.rows()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTransactionOnAnotherDataSourceIsRefused(boolean autoCommit) {
    Instance app = start(autoCommit);
    TransactionTemplate foreign =
        new TransactionTemplate(
            new DataSourceTransactionManager(new DelegatingDataSource(app.connections)));

    foreign.executeWithoutResult(status -> {
      app.bean(JdbcTemplate.class).execute("select 1"); // binds a connection to the thread
      assertThatThrownBy(() -> app.billing().charge("ada"))
          .hasMessageContaining("not on the DataSource");
    });

    assertThat(cluster.rows()).isZero();
  }

  @Test
  void aFailedWriteReachesTheCaller() {
    Instance app = start(true);
    app.cutOff(thread -> true);

    assertThatThrownBy(() -> app.billing().charge("ada")).isInstanceOf(DataAccessException.class);
    assertThat(app.billing().attempts()).isEmpty();
  }

  @Test
  void anArgumentOverTheLimitIsRefused() {
    Instance app = cluster.start("durable.max-payload-size=1KB");

    assertThatThrownBy(() -> app.billing().charge("x".repeat(1024)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("1024 bytes", "max-payload-size");
    assertThat(cluster.rows()).isZero();
  }

  @Test
  void textStaysText() {
    Instance app = start(true);
    String text = "'); drop table charges; -- 청구 \\ \" \n 😀 ${table} ?";

    app.billing().charge(text);

    assertCharged(text);
  }

  @Test
  void workThatAnAttemptEnqueuesCommitsOnlyWithIt() {
    Instance app = cluster.start();
    app.billing()
        .then(account -> {
          if (account.equals("parent")) {
            app.billing().charge("child of attempt " + CurrentAttempt.number());
            if (CurrentAttempt.number() == 1) {
              throw new IOException("declined");
            }
          }
        });

    app.billing().charge("parent");

    assertCharged("parent", "child of attempt 2");
  }

  @Test
  void aBacklogIsWorkedOffWithoutWaitingForPolls() {
    Instance app = start(true);

    app.chargeTogether(Billing.accounts(300));

    assertCharged(Billing.accounts(300));
    assertThat(app.billing().attempts().stream().map(Billing.Attempt::id)).doesNotHaveDuplicates();
  }

  @Test
  void thereIsNoAttemptOutsideAStoredCall() {
    assertThatThrownBy(CurrentAttempt::id).hasMessageContaining("not running a stored call");
  }

  private static TransactionTemplate foreign(Instance app) {
    return new TransactionTemplate(
        new DataSourceTransactionManager(new DelegatingDataSource(app.connections)));
  }

  private static void afterCommit(Runnable callback) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            callback.run();
          }
        });
  }

  @Test
  void aUnitTestCanPlayAnAttempt() {
    List<String> seen = new ArrayList<>();
    CurrentAttempt.runAs(
        "call-1", 3, () -> seen.add(CurrentAttempt.id() + CurrentAttempt.number()));

    assertThat(seen).containsExactly("call-13");
    assertThatThrownBy(CurrentAttempt::id).isInstanceOf(IllegalStateException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCallAfterTheCommitIsCommittedWhenItReturns(boolean autoCommit) {
    Instance app = start(autoCommit);
    app.context.stop();

    app.transaction.executeWithoutResult(status ->
        afterCommit(() -> {
          app.billing().charge("ada");
          assertThat(cluster.rows()).isOne();
        }));

    assertThat(cluster.rows()).isOne();
  }

  @Test
  void aNewTransactionInAnAfterCommitCallbackIsJoined() {
    Instance app = start(true);
    TransactionTemplate inner = new TransactionTemplate(app.transaction.getTransactionManager());
    inner.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);

    app.transaction.executeWithoutResult(status ->
        afterCommit(() -> {
          inner.executeWithoutResult(fresh -> {
            app.billing().charge("rolled back");
            fresh.setRollbackOnly();
          });
          app.billing().charge("ada");
        }));

    assertCharged("ada");
  }

  @Test
  void aTransactionThatOnlyEnclosesTheCallersIsNeitherJoinedNorCommitted() {
    Instance app = start(true);

    app.transaction.executeWithoutResult(outer -> {
      app.bean(JdbcTemplate.class).update("insert into charges values ('rolled back')");
      foreign(app)
          .executeWithoutResult(inner -> {
            assertThatThrownBy(() -> app.billing().charge("ada"))
                .hasMessageContaining("not on the DataSource");
            afterCommit(() ->
                assertThatThrownBy(() -> app.billing().charge("ada"))
                    .hasMessageContaining("not on the DataSource"));
          });
      outer.setRollbackOnly();
    });
    foreign(app).executeWithoutResult(outer -> app.chargeTogether("inner"));

    assertCharged("inner");
  }

  /** Binds nothing to the thread, like Spring Integration's PseudoTransactionManager. */
  @SuppressWarnings("serial")
  static class ManagerWithoutResource extends AbstractPlatformTransactionManager {
    @Override
    protected Object doGetTransaction() {
      return new Object();
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {}

    @Override
    protected void doCommit(DefaultTransactionStatus status) {}

    @Override
    protected void doRollback(DefaultTransactionStatus status) {}
  }

  @Test
  void aTransactionWithoutAResourceDoesNotCommitTheOneAroundIt() {
    Instance app = start(true);
    TransactionTemplate inner = new TransactionTemplate(new ManagerWithoutResource());

    app.transaction.executeWithoutResult(outer -> {
      app.bean(JdbcTemplate.class).update("insert into charges values ('rolled back')");
      inner.executeWithoutResult(status -> chargeAfterCompletion(app, "ada"));
      app.billing().charge("also rolled back");
      outer.setRollbackOnly();
    });

    assertCharged("ada");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCallAfterTheCommitOfASecondManagerIsCommittedByItself(boolean autoCommit) {
    Instance app = cluster.instance(NO_POLLS);
    app.connections.setAutoCommit(autoCommit);
    TransactionTemplate second = foreign(app);
    app.context.registerBean(
        "second", PlatformTransactionManager.class, second::getTransactionManager);
    app.context.getBeanDefinition("transactionManager").setPrimary(true);
    app.start(Billing.class);

    second.executeWithoutResult(status -> {
      assertThatThrownBy(() -> app.billing().charge("refused"))
          .hasMessageContaining("not on the DataSource");
      afterCommit(() -> app.billing().charge("ada"));
    });
    app.transaction.executeWithoutResult(outer -> {
      app.bean(JdbcTemplate.class).update("insert into charges values ('rolled back')");
      second.executeWithoutResult(inner -> afterCommit(() -> app.billing().charge("bo")));
      outer.setRollbackOnly();
    });

    assertCharged("ada", "bo");
  }

  @Test
  void aSecondManagerOnTheDataSourceIsJoinedWhateverElseIsBound() {
    Instance app = cluster.instance(NO_POLLS);
    PlatformTransactionManager manager = new DataSourceTransactionManager(app.dataSource);
    app.context.registerBean("second", PlatformTransactionManager.class, () -> manager);
    app.context.getBeanDefinition("transactionManager").setPrimary(true);
    app.start(Billing.class);
    TransactionTemplate second = new TransactionTemplate(manager);

    foreign(app)
        .executeWithoutResult(outer -> {
          second.executeWithoutResult(status -> {
            app.billing().charge("rolled back");
            status.setRollbackOnly();
          });
          second.executeWithoutResult(status -> app.billing().charge("ada"));
        });

    assertCharged("ada");
  }

  @Test
  void aManagerThatIsNotABeanIsJoinedToo() {
    Instance app = start(false);
    TransactionTemplate own =
        new TransactionTemplate(new DataSourceTransactionManager(app.dataSource));

    own.executeWithoutResult(status -> {
      app.billing().charge("rolled back");
      status.setRollbackOnly();
    });
    own.executeWithoutResult(status -> app.billing().charge("ada"));
    own.executeWithoutResult(status -> afterCommit(() -> app.billing().charge("late")));

    assertCharged("ada", "late");
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aCallThatIsLostAfterTheCommitIsCountedAndLogged(CapturedOutput output) {
    Instance app = start(true);
    cluster.jdbc.execute("alter table " + TABLE + " add constraint closed check (crashes < 0)");

    app.transaction.executeWithoutResult(status -> chargeAfterCompletion(app, "ada"));

    assertThat(app.meter("store.failures")).isOne();
    assertThat(output).contains("A call of 'charge' in pool 'billing' is lost");
  }

  static class OnOrder {
    @Autowired JdbcTemplate jdbc;

    @Durable(value = "billing", name = "on-order")
    @TransactionalEventListener
    @Transactional
    public void charge(String account) {
      jdbc.update("insert into charges values (?)", account);
    }
  }

  @Test
  void anAfterCommitListenersCallIsStoredInThePublishingTransaction() {
    Instance app = cluster.instance(NO_POLLS).start(OnOrder.class);
    JdbcTemplate jdbc = app.bean(JdbcTemplate.class);

    app.transaction.executeWithoutResult(status -> {
      app.context.publishEvent("rolled back");
      assertThat(jdbc.queryForList("select 1 from " + TABLE)).hasSize(1);
      status.setRollbackOnly();
    });
    app.transaction.executeWithoutResult(status -> app.context.publishEvent("ada"));
    app.transaction.setReadOnly(true);
    app.transaction.executeWithoutResult(status -> app.context.publishEvent("read-only"));

    assertCharged("ada", "read-only");
  }

  private Instance startRouted(ThreadLocal<String> tenant, String... settings) {
    String south = cluster.newSchema();
    new Instance(south).start(Billing.class).close();
    new JdbcTemplate(new DriverManagerDataSource(south))
        .execute("create table charges (account varchar(100))");
    AbstractRoutingDataSource routing =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return tenant.get();
          }
        };
    Instance app = cluster.instance(settings);
    routing.setTargetDataSources(Map.of("south", new DriverManagerDataSource(south)));
    routing.setDefaultTargetDataSource(app.connections);
    routing.afterPropertiesSet();
    ((DelegatingDataSource) app.dataSource).setTargetDataSource(routing);
    return app.start(Billing.class);
  }

  @Test
  void aCallIsRefusedWhereNobodyPolls() {
    ThreadLocal<String> tenant = new InheritableThreadLocal<>();
    Instance app = startRouted(tenant, NO_POLLS);

    tenant.set("south");
    assertThatThrownBy(() -> app.billing().charge("south")).hasMessageContaining("that is polled");
    tenant.remove();
    app.billing().charge("north");

    assertCharged("north");
  }

  @Test
  void anAttemptOnAThreadThatWasLeftWithATenantCounts() {
    ThreadLocal<String> tenant = new ThreadLocal<>();
    Instance app = startRouted(tenant, "pools.billing.core-size=1", "durable.max-attempts=2");
    app.billing().then(account -> tenant.set("south"));
    app.billing().charge("ada");
    assertCharged("ada");

    app.billing().charge("bo");

    eventually().until(() -> cluster.rows("consecutive_failures = 2") == 1);
    assertThat(cluster.onlyRow().get("last_error")).asString().contains("routing DataSource");
    assertThat(app.billing().attempts()).hasSize(3);
  }
}
