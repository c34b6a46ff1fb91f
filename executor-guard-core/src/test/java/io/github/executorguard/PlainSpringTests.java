package io.github.executorguard;

import static io.github.executorguard.PoolFixture.elsewhere;
import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.executorguard.PoolProfile.Rejection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class PlainSpringTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();
  private final GuardedExecutor first =
      new GuardedExecutor(
          PoolProfile.builder("first")
              .coreSize(1)
              .queueCapacity(5)
              .rejection(Rejection.DROP)
              .build());
  private final GuardedExecutor second =
      new GuardedExecutor(PoolProfile.builder("second").coreSize(1).build());

  @Configuration(proxyBeanMethods = false)
  @EnableAsync
  static class Config {
    @Bean
    static AsyncTracker asyncTracker() {
      return new AsyncTracker();
    }
  }

  static class Recorder {
    @Async("first")
    public void record(Runnable work) {
      work.run();
    }

    @Async("first")
    public CompletableFuture<String> compute(Callable<String> work) throws Exception {
      return CompletableFuture.completedFuture(work.call());
    }
  }

  @BeforeEach
  void declare() {
    context.register(Config.class, Recorder.class);
    context.registerBean("first", GuardedExecutor.class, () -> first);
    context.registerBean("second", GuardedExecutor.class, () -> second);
    first.bindTo(fixture.registry);
    first.addLossListener(fixture.lost::add);
  }

  @AfterEach
  void close() {
    fixture.release();
    context.close();
  }

  private Future<?> beginClosing() {
    Future<?> closing = elsewhere(Executors.callable((Runnable) context::close));
    await()
        .until(
            () -> fixture.log.stream().anyMatch(line -> line.startsWith("Closing pool 'second'")));
    return closing;
  }

  @Test
  void aVoidAsyncMethodThatThrowsCountsAsFailedUnderItsName() {
    context.refresh();
    Recorder recorder = context.getBean(Recorder.class);
    recorder.record(() -> {
      throw new IllegalStateException();
    });
    recorder.record(() -> {});
    settle(first);

    assertThat(fixture.tasks("failed", "none")).isOne();
    assertThat(fixture.tasks("completed", "none")).isOne();
    assertThat(
            fixture.meter("executor.guard.thread.time", "task", "PlainSpringTests.Recorder.record"))
        .isPositive();
  }

  @Test
  void anAsyncMethodsValueReachesItsCaller() throws Exception {
    context.refresh();

    assertThat(context.getBean(Recorder.class).compute(() -> "value").join()).isEqualTo("value");
  }

  @Test
  void aListenerSeesTheMethodAndArgumentsOfADroppedCall() {
    context.refresh();
    fixture.fill(first, 6);
    Runnable argument = () -> {};
    context.getBean(Recorder.class).record(argument);

    assertThat(fixture.awaitLost(1))
        .extracting(LostTask::name, LostTask::arguments)
        .containsExactly(tuple("PlainSpringTests.Recorder.record", List.of(argument)));
  }

  @Test
  void cancellingAnAsyncFutureInterruptsItsWorker() throws Exception {
    context.refresh();
    CompletableFuture<String> future = context.getBean(Recorder.class).compute(fixture::hold);
    await().until(() -> first.getActiveCount() == 1);
    future.cancel(true);
    settle(first);

    assertThat(fixture.tasks("cancelled", "none")).isOne();
  }

  @Test
  @Tag("slow")
  void queuedInsertsAreStoredBeforeTheDataSourceCloses() throws Exception {
    context.registerBean(
        HikariDataSource.class,
        () -> {
          HikariDataSource database = new HikariDataSource();
          database.setJdbcUrl("jdbc:h2:mem:drain");
          return database;
        });
    context.refresh();
    HikariDataSource database = context.getBean(HikariDataSource.class);
    JdbcTemplate jdbc = new JdbcTemplate(database);
    jdbc.execute("create table usage(id int)");
    fixture.fill(first, 1);
    List<Future<Integer>> inserts =
        Stream.generate(() -> first.submit(() -> jdbc.update("insert into usage values (1)")))
            .limit(5)
            .toList();

    Future<?> closing = beginClosing();
    assertThat(fixture.log).contains("Closing pool 'first': 6 unfinished (1 active, 5 queued).");
    await()
        .until(
            () -> fixture.log.stream().filter(line -> line.contains("6 unfinished")).count() >= 2);
    fixture.release();
    closing.get();

    assertThat(database.isClosed()).isTrue();
    for (Future<Integer> insert : inserts) {
      assertThat(insert.get()).isOne();
    }
  }

  @Test
  void poolsAcceptWorkUntilAllAreIdle() throws Exception {
    context.refresh();
    CompletableFuture<String> chain =
        fixture
            .fill(second, 1)
            .get(0)
            .thenCompose(held ->
                first.submitCompletable(() -> second.submitCompletable(() -> "ran").join()));

    Future<?> closing = beginClosing();
    fixture.release();
    closing.get();

    assertThat(chain).isCompletedWithValue("ran");
    assertThat(refusalOf(() -> first.execute(() -> {}))).isEqualTo(Reason.SHUTDOWN);
  }

  @Test
  void atTheDeadlineEverythingLeftFailsAndIsCountedAndLogged() {
    context.refresh();
    PoolGroup.of(context).setShutdownTimeout(ofMillis(50));
    List<CompletableFuture<String>> futures = new ArrayList<>(fixture.fill(first, 4));
    futures.addAll(fixture.fill(second, 2));
    CompletableFuture.runAsync(() -> {}, first);
    context.close();

    assertThat(futures).extracting(PoolFixture::reasonOf).containsOnly(Reason.SHUTDOWN);
    assertThat(fixture.tasks("dropped", "shutdown")).isEqualTo(4);
    assertThat(fixture.log)
        .contains(
            "Pool 'first' closed having lost tasks: 4 dropped (shutdown), 1 abandoned (shutdown).",
            "Pool 'second' closed having lost tasks: 1 dropped (shutdown), 1 abandoned (shutdown).");
    await().until(first.getThreadPoolExecutor()::isTerminated);
  }

  @Test
  void aStoppedContextPausesItsPoolsAndStillDrainsThem() {
    context.refresh();
    context.stop();
    CompletableFuture<String> resumed = first.submitCompletable(() -> "resumed");
    assertThat(first.isRunning()).isFalse();
    assertThat(first.awaitIdle(ofMillis(50))).isFalse();
    assertThat(first.getQueueSize()).isOne();

    context.start();
    assertThat(resumed.join()).isEqualTo("resumed");

    context.stop();
    CompletableFuture<String> drained = first.submitCompletable(() -> "drained");
    context.close();
    assertThat(drained).isCompletedWithValue("drained");
  }

  @Test
  void aPauseIsReportedOnceTheRunningTasksHaveEnded() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5));
    List<CompletableFuture<String>> futures = fixture.fill(pool, 2);
    AtomicBoolean stopped = new AtomicBoolean();
    pool.stop(() -> stopped.set(true));
    assertThat(stopped).isFalse();

    fixture.release();
    await().untilTrue(stopped);
    assertThat(futures.get(1)).isNotDone();
  }

  @Test
  void aFailedStartStillDrainsThePools() {
    AtomicReference<CompletableFuture<String>> accepted = new AtomicReference<>();
    context.registerBean(
        SmartInitializingSingleton.class,
        () ->
            () -> {
              first.stop();
              accepted.set(
                  first.submitCompletable(() -> second.submitCompletable(() -> "ran").join()));
              throw new IllegalStateException("no start");
            });

    assertThatThrownBy(context::refresh).hasMessage("no start");
    assertThat(accepted.get()).isCompletedWithValue("ran");
    assertThat(first.isRunning()).isFalse();
  }

  @Test
  void destroyingOnePoolLeavesTheOthersRunning() {
    context.refresh();
    context.removeBeanDefinition("first");

    assertThat(first.isRunning()).isFalse();
    assertThat(PoolGroup.of(context).pools()).containsExactly(second);
    assertThat(second.submitCompletable(() -> "ran").join()).isEqualTo("ran");
  }

  @Test
  void shutdownOfALonePoolFreesBlockedCallersAndRunsAcceptedWork() throws Exception {
    GuardedExecutor pool =
        fixture.pool(sized(1, 1, 1).rejection(Rejection.BLOCK).blockTimeout(Duration.ofHours(1)));
    List<CompletableFuture<String>> accepted = fixture.fill(pool, 2);
    Future<?> blocked = elsewhere(() -> pool.submit(() -> {}));
    await().until(() -> pool.snapshot().heldCallers() == 1);

    Future<?> closing = elsewhere(Executors.callable((Runnable) pool::shutdown));
    assertThat(reasonOf(blocked)).isEqualTo(Reason.SHUTDOWN);
    fixture.release();
    closing.get();
    assertThat(accepted).extracting(CompletableFuture::join).containsOnly("released");
  }

  @Test
  void shutdownNowAccountsForWhatItDiscards() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 1));
    List<CompletableFuture<String>> accepted = fixture.fill(pool, 2);

    assertThat(pool.getThreadPoolExecutor().shutdownNow())
        .singleElement()
        .isSameAs(accepted.get(1));
    assertThat(accepted).extracting(PoolFixture::reasonOf).containsOnly(Reason.SHUTDOWN);
  }
}
