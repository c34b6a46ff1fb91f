package io.github.executorguard;

import static io.github.executorguard.PoolFixture.elsewhere;
import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.PoolProfile.Rejection;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class HeldCallersTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private void holdCallers(GuardedExecutor pool, int callers) {
    for (int i = 0; i < callers; i++) {
      elsewhere(() -> pool.call("held", fixture::hold));
    }
    await()
        .until(() ->
            pool.snapshot().heldCallers() == callers && pool.snapshot().submitted() == callers);
  }

  @Test
  void callReturnsTheResultOrTheTasksOwnException() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0));
    assertThat(pool.call("task", () -> Thread.currentThread().getName())).isEqualTo("pool-1");
    for (Exception thrown :
        List.of(
            new IOException(),
            new CompletionException(new IOException()),
            new CancellationException(),
            new InterruptedException())) {
      assertThatThrownBy(() ->
              pool.call(
                  "task",
                  () -> {
                    throw thrown;
                  }))
          .isSameAs(thrown);
    }
    assertThatThrownBy(() ->
            pool.call(
                "task",
                () -> {
                  throw new StackOverflowError();
                }))
        .isInstanceOf(StackOverflowError.class);
  }

  @Test
  void aCallFromThePoolsOwnWorkerRunsInPlace() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0));

    assertThat(pool.call("outer", () -> pool.call("inner", () -> "in place")))
        .isEqualTo("in place");
    assertThat(pool.snapshot().submitted()).isOne();
  }

  @Test
  void aCallInsideATransactionThrowsAndRunsNothing() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0));
    try (HikariDataSource database = new HikariDataSource()) {
      database.setJdbcUrl("jdbc:h2:mem:call");
      Throwable thrown =
          new TransactionTemplate(new DataSourceTransactionManager(database))
              .execute(status -> catchThrowable(() -> pool.call("Orders.place", () -> 1)));

      assertThat(thrown)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll("Orders.place", "transaction", "'pool'");
      assertThat(pool.snapshot().submitted()).isZero();
    }
  }

  @Test
  void aCallFromAListenerRunsOnceTheTransactionHasEnded() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0));
    TransactionSynchronization listener =
        new TransactionSynchronization() {
          @Override
          public void afterCompletion(int status) {
            assertThat(catchThrowable(() -> pool.call("listener", () -> 1))).isNull();
          }
        };
    try (HikariDataSource database = new HikariDataSource()) {
      database.setJdbcUrl("jdbc:h2:mem:listener");
      new TransactionTemplate(new DataSourceTransactionManager(database))
          .executeWithoutResult(
              status -> TransactionSynchronizationManager.registerSynchronization(listener));
    }
    assertThat(fixture.tasks("completed", "none")).isOne();
  }

  @Test
  void aWaitingCallerIsFreedAtTheTimeout() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0).timeout(ofMillis(50)));

    assertThatThrownBy(() -> pool.call("task", Executors.callable(fixture::holdUninterruptibly)))
        .isInstanceOf(PoolTimeoutException.class);
    assertThat(pool.snapshot().heldCallers()).isZero();
  }

  @Test
  void anInterruptedCallerCancelsItsTask() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0));
    Future<String> caller = elsewhere(() -> pool.call("task", fixture::hold));
    await().until(() -> pool.getActiveCount() == 1);
    caller.cancel(true);
    settle(pool);

    assertThat(fixture.tasks("cancelled", "none")).isOne();
  }

  @Test
  void aFullDroppingPoolRejectsACall() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0).rejection(Rejection.DROP));
    fixture.fill(pool, 1);

    assertThat(refusalOf(() -> pool.call("task", () -> 1))).isEqualTo(Reason.FULL);
    assertThat(fixture.tasks("rejected", "full")).isOne();
  }

  @ParameterizedTest
  @EnumSource(names = {"CALLER_RUNS", "BLOCK"})
  void oneLimitCoversEveryWayOfHoldingACaller(Rejection policy) {
    GuardedExecutor pool =
        fixture.timed(
            sized(1, 1, 0).rejection(policy).blockTimeout(PoolFixture.MAX_WAIT).maxHeldCallers(3));
    holdCallers(pool, 2);
    elsewhere(() -> pool.submit(fixture::hold));
    await().until(() -> fixture.meter("executor.guard.held.callers") == 3);

    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.CALLER_LIMIT);
    assertThat(refusalOf(() -> pool.call("task", () -> 1))).isEqualTo(Reason.CALLER_LIMIT);
    fixture.pass(ofSeconds(2));
    fixture.release();
    settle(pool);
    assertThat(fixture.meter("executor.guard.caller.time")).isEqualTo(6);
    assertThat(fixture.tasks("rejected", "caller-limit")).isEqualTo(2);
  }

  @Test
  void byDefaultAPoolHoldsHalfTheRequestThreadsAndAllHoldThreeQuarters() throws Exception {
    GenericApplicationContext context = new GenericApplicationContext();
    PoolGroup.of(context).setRequestThreads(8);
    GuardedExecutor first = fixture.pool(sized(1, 1, 10));
    GuardedExecutor second = fixture.pool(PoolProfile.builder("second").coreSize(3));
    GuardedExecutor own = fixture.pool(PoolProfile.builder("own").coreSize(1).maxHeldCallers(1));
    Stream.of(first, second, own).forEach(pool -> pool.setApplicationContext(context));

    holdCallers(first, 4);
    assertThat(first.snapshot().maxHeldCallers()).hasValue(4);
    assertThat(refusalOf(() -> first.call("task", () -> 1))).isEqualTo(Reason.CALLER_LIMIT);
    holdCallers(second, 2);
    assertThat(refusalOf(() -> second.call("task", () -> 1))).isEqualTo(Reason.CALLER_LIMIT);
    assertThat(own.call("outer", () -> second.call("inner", () -> "no request thread")))
        .isEqualTo("no request thread");

    fixture.release();
    assertThat(PoolGroup.of(context).awaitIdle(PoolFixture.MAX_WAIT)).isTrue();
    assertThat(second.call("task", () -> "given back")).isEqualTo("given back");
  }

  @ParameterizedTest
  @EnumSource(Rejection.class)
  void callAsyncCarriesContextAndIsRejectedWhereACallerWouldBeHeld(Rejection policy) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 1).rejection(policy));
    try (var _ = MDC.putCloseable("user", "alice")) {
      assertThat(pool.callAsync("task", () -> MDC.get("user")).join()).isEqualTo("alice");
    }
    fixture.fill(pool, 1);
    CompletableFuture.runAsync(() -> {}, pool); // cannot be evicted

    assertThat(refusalOf(() -> pool.callAsync("task", () -> "never"))).isEqualTo(Reason.FULL);
  }
}
