package io.github.executorguard.durable;

import static io.github.executorguard.durable.Cluster.TABLE;
import static io.github.executorguard.durable.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.executorguard.Outcome;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.Reason;
import io.github.executorguard.internal.boot.durable.declaration.CallSchedule;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

class RetryTests {
  @RegisterExtension final Cluster cluster = new Cluster();

  private static void decline(String account) throws IOException {
    throw new IOException("declined\n\0" + account);
  }

  @Test
  void aFailedAttemptIsRolledBackAndRetriedUnderTheSameId() throws Exception {
    Instance app = cluster.start();
    app.billing()
        .then(account -> {
          // @Transactional alone would commit after a checked exception.
          switch (CurrentAttempt.number()) {
            case 1 -> decline(account);
            case 2 -> throw new AssertionError("an error");
            case 3 -> TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
            default -> {}
          }
        });

    app.billing().chargeChecked("ada");

    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactly("ada");
    List<Billing.Attempt> attempts = app.billing().attempts();
    assertThat(attempts).extracting(Billing.Attempt::number).containsExactly(1, 2, 3, 4);
    assertThat(attempts).extracting(Billing.Attempt::id).containsOnly(attempts.get(0).id());
    eventually().until(() -> app.pool().snapshot().unfinished() == 0 && app.meter("retries") == 3);
    assertThat(app.pool().snapshot().count(Outcome.FAILED)).isEqualTo(3);
    assertThat(app.pool().snapshot().count(Outcome.COMPLETED)).isOne();
  }

  @Test
  void aRetryWaitsForItsDelay() {
    Instance app = cluster.start("durable.retry-delay=1h");
    app.billing().then(RetryTests::decline);

    app.billing().charge("ada");

    eventually().until(() -> cluster.rows("consecutive_failures = 1") == 1);
    assertThat(cluster.rows("execution_time > " + Cluster.now() + " + interval '55' minute"))
        .isOne();
    eventually().until(() -> app.meter("backlog") == 1 && app.meter("oldest.age") > 0);
    assertThat(app.meter("dead")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 2", "5, 16", "12, 2048", "13, 3600", "2147483647, 3600"})
  void theDelayDoublesUpToAnHour(int failures, long seconds) {
    assertThat(new CallSchedule(Duration.ZERO, 10, Duration.ofSeconds(1)).delayAfter(failures))
        .isBetween(Duration.ofSeconds(seconds), Duration.ofMillis(seconds * 1200));
  }

  @Test
  void exhaustedWorkIsKeptListedAndRetried() {
    Instance app = cluster.start("durable.max-attempts=3");
    app.billing().then(RetryTests::decline);
    Instant before = Instant.now().minusMillis(1);

    app.chargeTogether("ada", "bo", "cy");

    eventually().until(() -> app.meter("dead") == 3);
    assertThat(app.meter("backlog")).isZero();
    assertThat(app.meter("oldest.age")).isZero();
    assertThat(app.billing().attempts()).hasSize(9);
    assertThat(app.dead().pools()).containsExactly("billing");
    assertThat(app.dead().count("billing")).isEqualTo(3);
    assertThat(app.dead().list("billing", 2)).hasSize(2);
    DeadWork.Item item = app.dead().list("billing", 1).get(0);
    assertThat(item.name()).isEqualTo("charge");
    assertThat(item.attempts()).isEqualTo(3);
    assertThat(item.enqueuedAt()).isBetween(before, item.failedAt());
    assertThat(item.error()).contains("IOException: declined").doesNotContain("\n", "\0");

    app.billing().then(account -> {});
    assertThat(app.dead().retry("billing", "' or 1=1 -- \0")).isFalse();
    assertThat(app.dead().retry("billing", item.id())).isTrue();
    eventually().until(() -> cluster.rows() == 2);
    assertThat(app.billing().attempts().get(9).id()).isEqualTo(item.id());
    assertThat(app.dead().retry("billing", item.id())).isFalse();
    assertThat(app.dead().retryAll("billing")).isEqualTo(2);
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactlyInAnyOrder("ada", "bo", "cy");
  }

  @Test
  void aBadListingIsRefused() {
    DeadWork dead = cluster.start().dead();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> dead.list("billing", 1001))
        .withMessageContaining("1 to 1000");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> dead.retryAll("biling"))
        .withMessageContaining("[billing]");
  }

  @Test
  void unreadablePayloadsAreKeptAndBlockNothing() {
    Instance app = cluster.start("durable.max-attempts=2");
    List<String> unreadable =
        List.of(
            "not JSON",
            "",
            "null",
            "{\"format\":1}",
            "{\"format\":2,\"payload\":\"from a later release\"}",
            "{\"format\":1,\"payload\":{\"not\":\"a string\"}}");
    unreadable.forEach(data -> cluster.store("charge", data));

    app.billing().charge("ada");

    eventually().until(() -> app.dead().count("billing") == 6 && cluster.rows() == 6);
    assertThat(cluster.charged()).containsExactly("ada");
    assertThat(app.dead().list("billing", 10))
        .allSatisfy(item -> assertThat(item.error()).contains("cannot be read"));
    assertThat(cluster.jdbc.queryForList("select task_data from " + TABLE, String.class))
        .containsExactlyInAnyOrderElementsOf(unreadable);
  }

  static class Refunds {
    static final List<String> REFUNDED = new CopyOnWriteArrayList<>();

    @Durable(value = "billing", name = "refund")
    void refund(String account) {
      REFUNDED.add(account + CurrentAttempt.number());
    }
  }

  @Test
  void anUnknownNameWaitsForAnInstanceThatKnowsIt() {
    Instance old = cluster.start("durable.max-attempts=1", "durable.heartbeat=1h");
    for (int i = 0; i < 10; i++) {
      cluster.store("refund", "{\"format\":1,\"payload\":\"bo\"}");
    }
    cluster.jdbc.update("update " + TABLE + " set execution_time = date '2001-01-01'");

    old.billing().charge("ada");

    eventually().until(() -> cluster.rows() == 10 && cluster.rows("picked") == 0);
    assertThat(cluster.charged()).containsExactly("ada");
    assertThat(old.pool().snapshot().submitted()).isOne();
    cluster.instance().start(Refunds.class);
    cluster.awaitEmpty();
    assertThat(Refunds.REFUNDED).hasSize(10).containsOnly("bo1");
  }

  @Test
  void onlyADeadCallCanBeDiscarded() {
    Instance app = cluster.start("durable.max-attempts=1");
    app.billing().then(RetryTests::decline);
    app.billing().charge("ada");
    eventually().until(() -> app.dead().count("billing") == 1);
    String id = app.dead().list("billing", 1).get(0).id();
    app.context.stop();
    app.billing().charge("waiting");
    String waiting =
        cluster.jdbc.queryForObject(
            "select task_instance from " + TABLE + " where task_instance <> ?", String.class, id);

    assertThat(app.dead().discard("billing", waiting)).isFalse();
    assertThat(app.dead().discard("billing", id)).isTrue();
    assertThat(app.dead().discard("billing", id)).isFalse();
    assertThat(cluster.rows()).isOne();
  }

  private String awaitDeath(Instance app) {
    eventually().until(() -> app.dead().count("billing") == 1);
    assertThat(cluster.charged()).isEmpty();
    assertThat(app.pool().snapshot().count(Outcome.COMPLETED)).isZero();
    return app.dead().list("billing", 1).get(0).error();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void whatLooksLikeThePoolsVerdictIsTheMethodsOwnFailure(int kind) {
    Instance app = cluster.start("durable.max-attempts=2");
    RuntimeException refusal =
        new PoolRejectedException(app.pool().profile(), Reason.FULL, 1, 1, 1);
    RuntimeException failure =
        List.of(refusal, new CompletionException(refusal), new CancellationException()).get(kind);
    app.billing()
        .then(account -> {
          throw failure;
        });
    app.billing().charge("ada");

    assertThat(awaitDeath(app)).startsWith(failure.getClass().getName());
  }

  @Test
  void aRingOfCausesAndALongMessageStillShowTheRootCause() {
    IOException root = new IOException("the root \uD83D");
    RuntimeException top = new IllegalStateException("😀".repeat(2000), root);
    Instance app = cluster.start("durable.max-attempts=1");
    app.billing()
        .then(account -> {
          throw top;
        });
    app.billing().charge("ada");
    assertThat(awaitDeath(app)).contains("😀", "the root");

    root.initCause(top);
    app.dead().retryAll("billing");
    eventually().until(() -> app.billing().attempts().size() == 2);
    assertThat(awaitDeath(app)).contains("IllegalStateException");
  }

  @Test
  void errorTextThatTheColumnRefusesIsStoredInAscii() {
    Instance app = cluster.start("durable.max-attempts=2");
    cluster.jdbc.execute(
        "alter table "
            + TABLE
            + (Cluster.isInnoDb()
                ? " modify last_error varchar(1000) character set latin1"
                : " add constraint latin check (last_error not like '%청%')"));
    app.billing().then(RetryTests::decline);
    app.billing().charge("청구");

    assertThat(awaitDeath(app)).contains("declined????");
  }

  @Test
  void aFailureBeforeTheMethodUsesAnAttempt() {
    Instance app = cluster.start("durable.max-attempts=2");
    ((DataSourceTransactionManager) app.transaction.getTransactionManager())
        .addListener(
            new TransactionExecutionListener() {
              @Override
              public void beforeBegin(TransactionExecution transaction) {
                throw new IllegalStateException("no tenant");
              }
            });
    app.billing().charge("ada");

    assertThat(awaitDeath(app)).contains("no tenant");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAttemptWhoseTransactionWasUndoneDoesNotComplete(boolean strictly) throws Exception {
    assumeFalse(Cluster.isH2(), "H2 undoes only the statement that failed");
    Instance app = cluster.start("durable.max-attempts=1");
    JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
    app.billing()
        .then(account -> {
          if (Cluster.isInnoDb()) {
            jdbc.execute("rollback"); // as the server does to the victim of a deadlock
          } else {
            assertThatThrownBy(() -> jdbc.execute("select 1/0")).isNotNull();
          }
        });
    if (strictly) {
      app.billing().chargeStrictly("ada");
    } else {
      app.billing().charge("ada");
    }

    assertThat(awaitDeath(app)).containsAnyOf("is aborted", "does not exist");
  }

  @Test
  void aMethodThatEndsTheApplicationUsesAnAttempt() {
    Instance app = cluster.start("durable.max-attempts=1", "shutdown.timeout=100ms");
    app.billing().then(account -> app.context.close());
    app.billing().charge("ada");

    eventually().until(() -> cluster.rows("not picked and consecutive_failures = 1") == 1);
    assertThat(cluster.onlyRow().get("last_error").toString())
        .contains("shut the application down");
    assertThat(cluster.charged()).isEmpty();
  }
}
