package io.github.executorguard;

import static io.github.executorguard.PoolFixture.failureOf;
import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Rejection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BoundsTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @ParameterizedTest
  @CsvSource({
    "2,5,100, 2, 2,0,0",
    "2,5,100, 102, 2,100,0",
    "2,5,100, 105, 5,100,0",
    "2,5,100, 106, 5,100,1",
    "45,90,90, 45, 45,0,0",
    "45,90,90, 135, 45,90,0",
    "45,90,90, 136, 46,90,0",
    "45,90,90, 180, 90,90,0",
    "45,90,90, 181, 90,90,1",
    "5,20,2147483647, 100, 5,95,0",
    "0,3,2, 3, 1,2,0",
    "0,3,2, 6, 3,2,1",
    "0,2,0, 3, 2,0,1"
  })
  void queueFillsBeforeExtraThreadsStart(
      int core, int max, int queue, int tasks, int threads, int queued, int dropped) {
    fixture.fill(
        fixture.pool(
            sized(core, max, queue).rejection(Rejection.DROP).droppedCounter("usage.dropped")),
        tasks);

    assertThat(fixture.meter("executor.guard.pool.size")).isEqualTo(threads);
    assertThat(fixture.meter("executor.guard.active")).isEqualTo(threads);
    assertThat(fixture.meter("executor.guard.queue.size")).isEqualTo(queued);
    assertThat(fixture.meter("executor.guard.queue.capacity")).isEqualTo(queue);
    assertThat(fixture.meter("usage.dropped")).isEqualTo(dropped);
    assertThat(fixture.meter("executor.guard.submitted")).isEqualTo(tasks);
  }

  @ParameterizedTest
  @CsvSource({"3, 3, 0", "5, 5, 0", "6, 5, 1", "105, 5, 100"})
  void threadsFirstStartsEveryThreadBeforeItQueues(int tasks, int threads, int queued) {
    GuardedExecutor pool = fixture.pool(sized(2, 5, 100).growth(Growth.THREADS_FIRST));
    fixture.fill(pool, tasks);

    assertThat(pool.getPoolSize()).isEqualTo(threads);
    assertThat(pool.getQueueSize()).isEqualTo(queued);
  }

  @Test
  void threadsFirstReusesAFreeThread() {
    GuardedExecutor pool = fixture.pool(sized(1, 50, 100).growth(Growth.THREADS_FIRST));
    for (int i = 0; i < 100; i++) {
      pool.submitCompletable(() -> {}).join();
      settle(pool);
    }
    assertThat(pool.getThreadPoolExecutor().getLargestPoolSize()).isOne();
  }

  @Test
  void aSlowCallbackCountsAsWorkAndThePoolGrowsAroundIt() {
    GuardedExecutor pool = fixture.pool(sized(1, 4, 0));
    CountDownLatch finish = new CountDownLatch(1);
    CountDownLatch inCallback = new CountDownLatch(1);
    pool.submitCompletable(() -> PoolFixture.awaitUninterruptibly(finish))
        .thenRun(() -> {
          inCallback.countDown();
          fixture.holdUninterruptibly();
        });
    finish.countDown();
    PoolFixture.awaitUninterruptibly(inCallback);

    assertThat(pool.submitCompletable(() -> "ran").join()).isEqualTo("ran");
    assertThat(pool.getPoolSize()).isEqualTo(2);
    assertThat(pool.getActiveCount()).isOne();
  }

  @Test
  void theTaskThatStartsAnExtraThreadRunsOnIt() {
    GuardedExecutor pool = fixture.pool(sized(1, 2, 1));
    fixture.fill(pool, 2);

    assertThat(pool.submitCompletable(() -> Thread.currentThread().getName()).join())
        .isEqualTo("pool-2");
  }

  @Test
  void coreThreadsAppearOneForEachTask() {
    GuardedExecutor pool = fixture.pool(sized(5, 10, 100));
    for (int tasks = 1; tasks <= 7; tasks++) {
      pool.submitCompletable(() -> {}).join();
      assertThat(pool.getPoolSize()).isEqualTo(Math.min(tasks, 5));
    }
  }

  @Test
  void prestartStartsTheCoreThreads() {
    assertThat(fixture.pool(sized(5, 10, 100).prestart(true)).getPoolSize()).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({"false, 2", "true, 0"})
  void idleThreadsLeaveAfterKeepAlive(boolean coreToo, int remaining) {
    GuardedExecutor pool =
        fixture.timed(sized(2, 5, 0).keepAlive(ofMillis(20)).allowCoreThreadTimeout(coreToo));
    fixture.fill(pool, 5);
    fixture.release();
    settle(pool);

    fixture.pass(ofMillis(19));
    await().during(ofMillis(60)).until(() -> pool.getPoolSize() == 5);
    fixture.pass(ofMillis(1));
    await().during(ofMillis(60)).until(() -> pool.getPoolSize() == remaining);
    assertThat(pool.submitCompletable(() -> "again").join()).isEqualTo("again");
  }

  @Test
  @Tag("slow")
  void aSlotIsFreeBeforeItsFutureCompletes() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0));
    for (int i = 0; i < 100_000; i++) {
      pool.submit(() -> {}).get();
    }
    assertThat(fixture.tasks("completed", "none")).isEqualTo(100_000);
  }

  @Test
  void aRetiringWorkerNeverStrandsATask() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(0, 1, 1).keepAlive(Duration.ZERO));
    for (int i = 0; i < 1_000; i++) {
      pool.submit(() -> {}).get();
    }
    assertThat(fixture.tasks("completed", "none")).isEqualTo(1_000);
  }

  @Test
  void tasksStartInTheOrderOfArrivalWhateverTheirWayIn() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 100));
    List<SubmitMethod> ways = List.of(SubmitMethod.values());
    List<Integer> order = new CopyOnWriteArrayList<>();
    fixture.fill(pool, 1);
    for (int i = 0; i < 30; i++) {
      int id = i;
      if (i % 3 == 0) {
        CompletableFuture.runAsync(() -> order.add(id), pool);
      } else {
        ways.get(i % ways.size()).submit(pool, () -> order.add(id));
      }
    }
    fixture.release();
    settle(pool);

    assertThat(order).hasSize(30).isSorted();
  }

  @ParameterizedTest
  @EnumSource(names = {"ABORT", "DROP"})
  void aThreadThatFailsToStartCostsOneTask(Rejection policy) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10).rejection(policy));
    Error noThread = new OutOfMemoryError("unable to create native thread");
    pool.setThreadFactory(body -> {
      throw noThread;
    });

    Throwable failure =
        policy == Rejection.ABORT
            ? catchThrowable(() -> pool.submit(() -> {}))
            : failureOf(pool.submit(() -> {}));
    assertThat(failure)
        .isInstanceOf(PoolRejectedException.class)
        .hasMessageContaining("no thread could be started")
        .hasCause(noThread);
    assertThat(pool.getPoolSize()).isZero();

    pool.setThreadFactory(null);
    assertThat(pool.submitCompletable(() -> "ran").join()).isEqualTo("ran");
  }

  @Test
  void tasksQueuedBehindAThreadThatFailedToStartGetAnother() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10).rejection(Rejection.DROP));
    AtomicReference<CompletableFuture<String>> second = new AtomicReference<>();
    pool.setThreadFactory(body -> {
      pool.setThreadFactory(null);
      second.set(pool.submitCompletable(() -> "ran"));
      return null;
    });

    assertThat(reasonOf(pool.submit(() -> {}))).isEqualTo(Reason.FULL);
    assertThat(second.get().join()).isEqualTo("ran");
  }

  @Test
  void virtualThreadsKeepTheSameBounds() {
    GuardedExecutor pool =
        fixture.pool(sized(2, 2, 1).virtualThreads(true).rejection(Rejection.DROP));
    assertThat(pool.submitCompletable(() -> Thread.currentThread().toString()).join())
        .startsWith("VirtualThread")
        .contains("pool-1");

    assertThat(reasonOf(fixture.fill(pool, 4).get(3))).isEqualTo(Reason.FULL);
    assertThat(pool.getActiveCount()).isEqualTo(2);
    assertThat(pool.getQueueSize()).isOne();
  }
}
