package io.github.executorguard.durable;

import static io.github.executorguard.durable.Cluster.TABLE;
import static io.github.executorguard.durable.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.executorguard.Outcome;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** Several instances on one database, and what happens when one stops or loses touch. */
class RecoveryTests {
  @RegisterExtension final Cluster cluster = new Cluster();

  @Test
  void instancesShareTheWorkAndDoEachCallOnce() {
    List<Instance> apps = List.of(cluster.start(), cluster.start(), cluster.start());
    CountDownLatch gate = cluster.gate();
    apps.forEach(app -> app.billing().then(account -> gate.await()));

    apps.get(0).chargeTogether(Billing.accounts(500));

    eventually().until(() -> apps.stream().allMatch(app -> app.billing().attempts().size() == 2));
    gate.countDown();
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactlyInAnyOrder(Billing.accounts(500));
    assertThat(apps.stream().flatMap(app -> app.billing().attempts().stream())).hasSize(500);
  }

  @Test
  void anInstancePresumedDeadCannotCommitWhenItComesBack() {
    Instance stale = cluster.start("durable.heartbeat=1h");
    CountDownLatch thaw = cluster.gate();
    stale
        .billing()
        .then(account -> {
          stale.cutOff(thread -> true);
          thaw.await();
        });
    stale.billing().charge("ada");
    eventually().until(() -> stale.billing().attempts().size() == 1);
    Instance heir =
        cluster.instance("durable.heartbeat=100ms").with(this::holdAttempts).start(Billing.class);
    CountDownLatch finish = cluster.gate();
    heir.billing().then(account -> finish.await());
    heir.reconnect();
    eventually().until(() -> !heir.billing().attempts().isEmpty());

    // The row is still there, under a later version, when the stale attempt tries to remove it.
    thaw.countDown();

    eventually().until(() -> stale.pool().snapshot().count(Outcome.FAILED) == 1);
    assertThat(cluster.charged()).isEmpty();
    finish.countDown();
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactly("ada");
    assertThat(heir.billing().attempts().get(0).id())
        .isEqualTo(stale.billing().attempts().get(0).id());
  }

  private void holdAttempts(Instance app) {
    app.cutOff(thread -> thread.startsWith("durable-poller"));
  }

  private void awaitHeartbeatsFor(int rows) {
    String beating = "picked and last_heartbeat > enqueued_at + interval '4' second";
    eventually().until(() -> cluster.rows(beating) >= rows);
  }

  @Test
  @Tag("process")
  void slowAttemptsLeaveAConnectionForTheirHeartbeats() {
    Instance app =
        cluster
            .instance("durable.heartbeat=1s", "pools.billing.core-size=5")
            .with(instance -> instance.connections.setMaximumPoolSize(3))
            .start(Billing.class);
    CountDownLatch gate = cluster.gate();
    app.billing().then(account -> gate.await());

    app.chargeTogether(Billing.accounts(5));

    awaitHeartbeatsFor(2);
    assertThat(app.billing().attempts()).hasSize(2);
    gate.countDown();
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactlyInAnyOrder(Billing.accounts(5));
  }

  @Test
  @Tag("process")
  void aSlowAttemptAboveReadCommittedKeepsItsRowAndCommits() throws Exception {
    Instance app = cluster.start("durable.heartbeat=500ms", "durable.max-attempts=1");
    CountDownLatch gate = cluster.gate();
    app.billing().then(account -> gate.await());

    app.billing().chargeStrictly("strict");
    app.billing().charge("plain");

    awaitHeartbeatsFor(1);
    gate.countDown();
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactlyInAnyOrder("strict", "plain");
    assertThat(app.billing().attempts()).filteredOn("account", "strict").hasSize(1);
  }

  @Test
  void anOutageUsesUpNoAttempts() {
    Instance app = cluster.start("durable.max-attempts=1");
    app.cutOff(thread -> thread.startsWith("billing-"));

    app.billing().charge("ada");

    eventually().until(() -> app.pool().snapshot().count(Outcome.FAILED) >= 3);
    app.reconnect();
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactly("ada");
  }

  @Test
  void aFailureIsRecordedOnceTheDatabaseIsBack() {
    Instance app = cluster.start("durable.heartbeat=1h");
    AtomicInteger refused = new AtomicInteger();
    app.billing()
        .then(account -> {
          if (CurrentAttempt.number() == 1) {
            app.cutOff(thread -> thread.contains("-claim-") && refused.incrementAndGet() == 1);
            throw new IOException("declined");
          }
        });

    app.billing().charge("ada");

    cluster.awaitEmpty();
    assertThat(refused).hasValueGreaterThan(1);
    assertThat(cluster.charged()).containsExactly("ada");
  }

  @Test
  void rowsClaimedAheadGoToAnotherInstanceWhenWorkTurnsSlow() {
    Instance stuck = cluster.start("pools.billing.core-size=1");
    CountDownLatch gate = cluster.gate();
    stuck
        .billing()
        .then(account -> {
          if (stuck.billing().attempts().size() == 50) {
            gate.await();
          }
        });
    stuck.chargeTogether(Billing.accounts(100));
    eventually().until(() -> stuck.billing().attempts().size() == 50);

    cluster.start();

    eventually().until(() -> cluster.charged().size() == 99);
    gate.countDown();
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactlyInAnyOrder(Billing.accounts(100));
  }

  /** Leaves rows as instances that were killed while holding them would have. */
  private void storeCrashed(int crashes, int failures, String... accounts) {
    try (Instance app = cluster.instance().with(this::holdAttempts).start(Billing.class)) {
      app.context.stop();
      app.chargeTogether(accounts);
    }
    cluster.jdbc.update(
        "update "
            + TABLE
            + " set picked = true, picked_by = 'gone', last_heartbeat = date '2001-01-01',"
            + " version = 2, crashes = ?, consecutive_failures = ?",
        crashes - 1,
        failures);
  }

  @Test
  void aCrashUsesUpNoAttempt() {
    storeCrashed(1, 0, "ada", "bo");

    Instance app = cluster.start("durable.max-attempts=1");

    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactlyInAnyOrder("ada", "bo");
    eventually().until(() -> app.meter("retries") == 2);
  }

  @Test
  void rowsCaughtInRepeatedCrashesTakeTurnsAndAreCountedBeforeTheyStart() {
    storeCrashed(2, 0, "ada", "bo");
    Instance app =
        cluster.instance("pools.billing.core-size=3").with(this::holdAttempts).start(Billing.class);
    CountDownLatch gate = cluster.gate();
    app.billing().then(account -> gate.await());
    app.reconnect();
    eventually().until(() -> cluster.rows("picked_by <> 'gone'") == 2);

    app.billing().charge("new");

    eventually().until(() -> app.billing().attempts().size() == 2);
    assertThat(app.billing().attempts()).extracting(Billing.Attempt::account).contains("new");
    assertThat(cluster.rows("consecutive_failures = 1")).isOne();
    gate.countDown();
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactlyInAnyOrder("ada", "bo", "new");
  }

  @Test
  void aRowThatKeepsKillingInstancesEndsUpDead() {
    storeCrashed(5, 3, "poison");

    Instance app = cluster.start("durable.max-attempts=3");

    eventually().until(() -> app.dead().count("billing") == 1);
    assertThat(app.billing().attempts()).isEmpty();
    assertThat(app.dead().list("billing", 1).get(0).error()).contains("kept stopping");
  }

  @Test
  void aLazyConnectionThatCannotBeFetchedUsesUpNoAttempts() {
    Instance app = cluster.instance("durable.max-attempts=1");
    AtomicInteger refused = new AtomicInteger();
    DataSource flaky =
        new DelegatingDataSource(app.connections) {
          @Override
          public Connection getConnection() throws SQLException {
            if (Thread.currentThread().getName().startsWith("billing-")
                && refused.incrementAndGet() < 4) {
              throw new SQLException("The database is out of reach", "08001");
            }
            return super.getConnection();
          }
        };
    ((DelegatingDataSource) app.dataSource)
        .setTargetDataSource(new LazyConnectionDataSourceProxy(flaky));
    app.start(Billing.class).billing().charge("ada");

    cluster.awaitEmpty();
    assertThat(refused).hasValue(4);
    assertThat(cluster.charged()).containsExactly("ada");
  }

  @Test
  void pollingOutlivesAnErrorThatCannotEvenBeLogged() {
    Instance app = cluster.start();
    AtomicInteger errors = new AtomicInteger();
    app.cutOff(thread -> {
      if (thread.startsWith("durable-poller") && errors.incrementAndGet() < 4) {
        throw new OutOfMemoryError() {
          @Override
          public StackTraceElement[] getStackTrace() {
            throw new OutOfMemoryError("No room to log it");
          }
        };
      }
      return false;
    });
    eventually().until(() -> errors.get() >= 4);

    app.billing().charge("ada");
    eventually().until(() -> cluster.charged().size() == 1);
  }

  @Test
  @Tag("process")
  void pollingOutlivesAStatementThatIsNeverAnswered() throws IOException {
    assumeFalse(Cluster.isH2(), "H2 is in the same process");
    try (LossyRelay relay = new LossyRelay(cluster.url);
        Instance app = new Instance(relay.url()).start(Billing.class)) {
      relay.loseNext("skip locked");
      eventually().until(relay::hasLost);

      app.billing().charge("ada");
      eventually().until(() -> cluster.charged().size() == 1);
    }
  }

  @Test
  void aClaimKeepsItsLimitAfterAVacuumThatSawOneRow() {
    assumeTrue(Cluster.isPostgresql());
    Instance app = cluster.start();
    CountDownLatch gate = cluster.gate();
    app.billing().then(account -> gate.await());
    app.context.stop();
    app.billing().charge("first");
    cluster.jdbc.execute("vacuum analyze " + TABLE);
    app.chargeTogether(Billing.accounts(200));

    app.context.start();
    eventually().until(() -> app.billing().attempts().size() == 2);
    assertThat(cluster.rows("picked")).isEqualTo(2);
  }

  @Test
  void largeArgumentsAreNotClaimedAhead() {
    Instance app = cluster.start("durable.max-payload-size=100MB", "pools.billing.core-size=1");
    CountDownLatch gate = cluster.gate();
    app.billing()
        .then(account -> {
          if (app.billing().attempts().size() == 50) {
            gate.await();
          }
        });
    app.chargeTogether(Billing.accounts(100));

    eventually().until(() -> app.billing().attempts().size() == 50);
    assertThat(cluster.rows("picked")).isOne();
  }
}
