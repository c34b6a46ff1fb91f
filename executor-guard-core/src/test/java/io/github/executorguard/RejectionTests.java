package io.github.executorguard;

import static io.github.executorguard.PoolFixture.elsewhere;
import static io.github.executorguard.PoolFixture.failureOf;
import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.PoolProfile.Rejection;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

class RejectionTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private GuardedExecutor full(PoolProfile.Builder settings) {
    GuardedExecutor pool = fixture.pool(settings.droppedCounter("lost"));
    fixture.fill(pool, pool.getMaxPoolSize() + pool.getQueueCapacity());
    return pool;
  }

  @Test
  void abortThrowsAnExceptionThatDescribesThePool() {
    GuardedExecutor pool = full(sized(1, 2, 3));

    assertThatThrownBy(() -> pool.execute(() -> {}))
        .hasMessage(
            "Pool 'pool' lost a task (full): there was no room. It had 2 of 2 threads, 2 active, and 3 of 3 queued.")
        .hasStackTraceContaining("RejectionTests")
        .isInstanceOfSatisfying(
            PoolRejectedException.class,
            e ->
                assertThat(List.<Object>of(e.pool(), e.threads(), e.active(), e.queued()))
                    .containsExactly("pool", 2, 2, 3));
    assertThat(fixture.tasks("rejected", "full")).isOne();
    assertThat(fixture.meter("executor.guard.saturated", "policy", "abort")).isOne();
    assertThat(fixture.meter("lost")).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void dropEndsTheFutureAtOnce(SubmitMethod way) {
    Future<?> future = way.submit(full(sized(1, 1, 1).rejection(Rejection.DROP)), () -> {});

    assertThat(future == null || future.isDone()).isTrue();
    assertThat(fixture.tasks("dropped", "full")).isOne();
    assertThat(fixture.meter("lost")).isOne();
    assertThat(fixture.awaitLost(1))
        .extracting(LostTask::pool, LostTask::outcome, LostTask::reason)
        .containsExactly(tuple("pool", Outcome.DROPPED, Reason.FULL));
  }

  @Test
  void dropOldestEvictsTheTaskThatWaitedLongest() {
    GuardedExecutor pool =
        fixture.pool(sized(1, 1, 2).rejection(Rejection.DROP_OLDEST).prestart(true));
    List<CompletableFuture<String>> futures = fixture.fill(pool, 4);

    assertThat(futures).extracting(Future::isDone).containsExactly(false, true, false, false);
    assertThat(reasonOf(futures.get(1))).isEqualTo(Reason.EVICTED);
    assertThat(fixture.meter("executor.guard.saturated", "policy", "drop-oldest")).isOne();
  }

  @Test
  void anEvictedTasksCallbacksDoNotRunOnTheEvictingCaller() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 1).rejection(Rejection.DROP_OLDEST));
    CompletableFuture<Thread> callbackThread =
        fixture.fill(pool, 2).get(1).handle((value, failure) -> Thread.currentThread());
    pool.execute(() -> {});

    await().until(callbackThread::isDone);
    assertThat(callbackThread.join()).isNotSameAs(Thread.currentThread());
    assertThat(fixture.awaitLost(1)).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"DROP", "DROP_OLDEST"})
  void aForeignStageIsRefusedByThrowingOrRuns(Rejection policy) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 1).rejection(policy));
    fixture.fill(pool, 1);
    CompletableFuture<String> queued = CompletableFuture.supplyAsync(() -> "ran", pool);

    assertThat(refusalOf(() -> CompletableFuture.runAsync(() -> {}, pool))).isEqualTo(Reason.FULL);
    assertThat(reasonOf(pool.submit(() -> {}))).isEqualTo(Reason.FULL);
    fixture.release();
    assertThat(queued.join()).isEqualTo("ran");
  }

  @ParameterizedTest
  @EnumSource
  void callerRunsRunsOnTheCallerAndKeepsTheFailureFromIt(SubmitMethod way) {
    GuardedExecutor pool = full(sized(1, 1, 1).rejection(Rejection.CALLER_RUNS));
    List<Object> inside = new ArrayList<>();
    way.submit(
        pool,
        () -> {
          inside.addAll(
              List.of(
                  Thread.currentThread(), pool.snapshot().heldCallers(), pool.getActiveCount()));
          throw new IllegalStateException();
        });

    assertThat(inside).containsExactly(Thread.currentThread(), 1, 1);
    assertThat(fixture.tasks("failed", "none")).isOne();
    assertThat(fixture.meter("executor.guard.saturated", "policy", "caller-runs")).isOne();
    assertThat(fixture.meter("lost")).isZero();
  }

  @Test
  void aCallerInATransactionWaitsAndStillCommits() throws Exception {
    GuardedExecutor pool =
        full(sized(1, 1, 1).rejection(Rejection.CALLER_RUNS).blockTimeout(PoolFixture.MAX_WAIT));
    try (HikariDataSource database = new HikariDataSource()) {
      database.setJdbcUrl("jdbc:h2:mem:caller-runs");
      JdbcTemplate jdbc = new JdbcTemplate(database);
      jdbc.execute("create table orders(id int)");
      TransactionTemplate transactions =
          new TransactionTemplate(new DataSourceTransactionManager(database));
      Runnable failing =
          () ->
              transactions.executeWithoutResult(inner -> {
                throw new IllegalStateException("inner");
              });

      Future<Future<?>> caller =
          elsewhere(() ->
              transactions.execute(outer -> {
                jdbc.update("insert into orders values (1)");
                return pool.submit(failing);
              }));

      assertThat(failureOf(caller.get())).hasMessage("inner");
      assertThat(jdbc.queryForObject("select count(*) from orders", Integer.class)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CALLER_RUNS", "BLOCK"})
  void anEventLoopIsNeverHeld(Rejection policy) {
    GuardedExecutor pool = full(sized(1, 1, 1).rejection(policy));
    Scheduler loop = Schedulers.newSingle("loop");
    try {
      assertThat(reasonOf(CompletableFuture.runAsync(() -> pool.execute(() -> {}), loop::schedule)))
          .isEqualTo(Reason.EVENT_LOOP);
      assertThat(
              CompletableFuture.supplyAsync(
                      () -> refusalOf(() -> pool.call("task", () -> 1)), loop::schedule)
                  .join())
          .isEqualTo(Reason.EVENT_LOOP);
    } finally {
      loop.dispose();
    }
    assertThat(fixture.tasks("rejected", "event-loop")).isEqualTo(2);
  }

  @Test
  void blockedCallersGetRoomInTurn() throws Exception {
    GuardedExecutor pool =
        fixture.pool(sized(1, 1, 1).rejection(Rejection.BLOCK).blockTimeout(PoolFixture.MAX_WAIT));
    List<CompletableFuture<String>> held = fixture.fill(pool, 2);
    List<Future<Future<String>>> callers = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      AtomicReference<Thread> thread = new AtomicReference<>(Thread.currentThread());
      callers.add(
          elsewhere(() -> {
            thread.set(Thread.currentThread());
            return pool.submit(() -> "ran");
          }));
      await()
          .until(() ->
              thread.get().getName().equals("caller")
                  && thread.get().getState() == Thread.State.TIMED_WAITING);
    }

    held.get(1).cancel(false);
    assertThat(callers.get(0).get().isDone()).isFalse();
    assertThat(callers.get(1).isDone()).isFalse();
    fixture.release();
    assertThat(callers.get(1).get().get()).isEqualTo("ran");
    assertThat(fixture.meter("executor.guard.saturated", "policy", "block")).isEqualTo(2);
  }

  @Test
  void blockRejectsAfterItsTimeout() {
    GuardedExecutor pool =
        full(sized(1, 1, 1).rejection(Rejection.BLOCK).blockTimeout(ofMillis(20)));

    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.FULL);
    assertThat(fixture.meter("executor.guard.caller.time")).isGreaterThanOrEqualTo(0.02);
  }

  @Test
  void anInterruptedBlockedCallerIsRejectedAndStaysInterrupted() {
    GuardedExecutor pool =
        full(sized(1, 1, 1).rejection(Rejection.BLOCK).blockTimeout(Duration.ofHours(1)));
    Thread.currentThread().interrupt();
    Throwable thrown = catchThrowable(() -> pool.execute(() -> {}));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(thrown).isInstanceOf(PoolRejectedException.class);
  }

  @Test
  @Tag("slow")
  void noSlotLeaksWhenBlockTimesOutAsRoomAppears() throws Exception {
    GuardedExecutor pool =
        fixture.bare(
            sized(1, 1, 1).rejection(Rejection.BLOCK).blockTimeout(Duration.ofNanos(2_000)));
    AtomicInteger accepted = new AtomicInteger();
    AtomicInteger ran = new AtomicInteger();
    Callable<Void> sender =
        () -> {
          for (int i = 0; i < 5_000; i++) {
            accepted.addAndGet(
                catchThrowable(() -> pool.execute(ran::incrementAndGet)) == null ? 1 : 0);
          }
          return null;
        };
    for (Future<Void> done : List.of(elsewhere(sender), elsewhere(sender), elsewhere(sender))) {
      done.get();
    }
    settle(pool);

    assertThat(ran).hasValue(accepted.get());
    fixture.fill(pool, 2);
    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.FULL);
  }

  @ParameterizedTest
  @EnumSource
  void aClosedPoolRejectsVisiblyUnderEveryPolicy(Rejection policy) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 1).rejection(policy));
    pool.shutdown();

    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.SHUTDOWN);
    assertThat(fixture.tasks("rejected", "shutdown")).isOne();
  }

  @Test
  void aThrowingListenerDisturbsNobody() {
    GuardedExecutor pool = full(sized(1, 1, 1).rejection(Rejection.DROP));
    List<Object> seen = new CopyOnWriteArrayList<>();
    pool.addLossListener(lost -> {
      throw new AssertionError();
    });
    pool.addLossListener(lost -> seen.add(lost.task()));
    Runnable task = () -> {};

    assertThat(reasonOf(pool.submit(task))).isEqualTo(Reason.FULL);
    await().untilAsserted(() -> assertThat(seen).containsExactly(task));
  }

  @Test
  @Tag("slow")
  void twoMillionRejectionsRetainNothing() {
    GuardedExecutor pool = fixture.bare(sized(1, 1, 1));
    fixture.fill(pool, 2);
    List<WeakReference<Object>> sampled = new ArrayList<>();
    IntStream.range(0, 2_000_000)
        .forEach(i -> {
          Runnable task = new AtomicInteger()::incrementAndGet;
          Throwable rejection = catchThrowable(() -> pool.submit(task));
          if (i % 10_000 == 0) {
            sampled.addAll(List.of(new WeakReference<>(task), new WeakReference<>(rejection)));
          }
        });

    await()
        .pollInterval(ofMillis(50))
        .until(() -> {
          System.gc();
          return sampled.stream().allMatch(weak -> weak.get() == null);
        });
    assertThat(fixture.tasks("rejected", "full")).isEqualTo(2_000_000);
  }

  @Test
  void aCompletionServiceIsRefusedByThrowingAndNeverLeftWaiting() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0).rejection(Rejection.DROP));
    fixture.fill(pool, 1);
    List<Callable<String>> tasks = List.of(() -> "never");

    assertThat(refusalOf(() -> pool.getThreadPoolExecutor().invokeAny(tasks)))
        .isEqualTo(Reason.FULL);
  }

  @Test
  void dropOldestSparesOnlyTheTaskOfAThreadThatIsStarting() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 2).rejection(Rejection.DROP_OLDEST));
    pool.setThreadFactory(body ->
        new Thread(() -> {
          fixture.holdUninterruptibly();
          body.run();
        }));

    List<CompletableFuture<Void>> futures =
        Stream.generate(() -> pool.submitCompletable(() -> {})).limit(4).toList();

    assertThat(futures).map(Future::isDone).containsExactly(false, true, false, false);
  }

  @ParameterizedTest
  @EnumSource(names = {"DROP", "DROP_OLDEST"})
  void aRunnableThatWrapsAnotherIsRejectedAndNeverDropped(Rejection policy) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 1).rejection(policy));
    fixture.fill(pool, 1);
    Executor wrapping =
        task ->
            pool.execute(() -> {
              task.run();
              MDC.clear();
            });
    CompletableFuture<String> queued = CompletableFuture.supplyAsync(() -> "ran", wrapping);

    assertThat(refusalOf(() -> CompletableFuture.supplyAsync(() -> "never", wrapping)))
        .isEqualTo(Reason.FULL);
    fixture.release();
    assertThat(queued.join()).isEqualTo("ran");
  }
}
