package io.github.executorguard;

import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Growth;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a real pool applies an adaptive limit. */
class AdaptiveGrowthTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private static PoolProfile.Builder adaptive(int core, int max, int queue) {
    return sized(core, max, queue).growth(Growth.ADAPTIVE);
  }

  private static int limit(GuardedExecutor pool) {
    return PoolReport.of(pool).limit().tasks();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void admitsUpToItsCapacityAndRunsUpToItsLimit(int queue) {
    GuardedExecutor pool = fixture.timed(adaptive(2, 8, queue));
    fixture.fill(pool, 8 + queue);

    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.FULL);
    assertThat(pool.getPoolSize()).isEqualTo(2);
    assertThat(pool.snapshot().queued()).isEqualTo(6 + queue);
    assertThat(fixture.meter("executor.guard.limit")).isEqualTo(2);
    assertThat(PoolReport.of(pool).diagnosis().summary()).contains("The limit is 2, because");
  }

  @Test
  void tasksThatWaitForEachOtherOnALatchGetTheirThreads() {
    GuardedExecutor pool = fixture.pool(adaptive(1, 4, 10));
    CountDownLatch all = new CountDownLatch(4);
    for (int i = 0; i < 4; i++) {
      pool.execute(() -> {
        all.countDown();
        PoolFixture.awaitUninterruptibly(all);
      });
    }

    settle(pool);
    assertThat(pool.getThreadPoolExecutor().getLargestPoolSize()).isEqualTo(4);
  }

  @Test
  void batchesStillGetMoreThreadsWhileThePoolDrains() {
    GuardedExecutor pool = fixture.pool(adaptive(1, 2, 10));
    CountDownLatch twoBatches = new CountDownLatch(2);
    Batcher<Integer> batcher =
        pool.batching(
            3,
            items -> {
              twoBatches.countDown();
              PoolFixture.awaitUninterruptibly(twoBatches);
            });
    var added = IntStream.range(0, 10).mapToObj(batcher::add).toList();

    pool.initiateShutdown();

    assertThat(added).allSatisfy(item -> assertThat(item).succeedsWithin(PoolFixture.MAX_WAIT));
  }

  @Test
  void aShutdownGivesTheQueueTheThreadsThatItNeedsToFinishInTime() {
    GuardedExecutor pool = fixture.timed(adaptive(1, 16, 2000));
    CountDownLatch sixteen = new CountDownLatch(16);
    for (int i = 0; i < 2000; i++) {
      pool.execute(() -> {
        sixteen.countDown();
        PoolFixture.awaitUninterruptibly(sixteen);
      });
    }
    await().until(() -> pool.getActiveCount() == 1);
    for (int threads : new int[] {2, 4, 8}) { // by then the tasks are too slow for a climb
      fixture.pass(ofMillis(200L * threads));
      await().until(() -> pool.getActiveCount() == threads);
    }

    pool.shutdown(); // the clock stands still, so no further stall raises the limit

    assertThat(fixture.tasks("completed", "none")).isEqualTo(2000);
  }

  @Test
  void tasksThatHangTakeItToTheMaximumAndNoFurther() {
    GuardedExecutor pool = fixture.timed(adaptive(1, 6, 10));
    fixture.fill(pool, 16);

    for (int i = 0; i < 10; i++) {
      int allowed = limit(pool);
      await().until(() -> pool.getActiveCount() >= allowed);
      fixture.pass(ofMinutes(1));
    }

    assertThat(pool.getActiveCount()).isEqualTo(6);
    assertThat(pool.getPoolSize()).isEqualTo(6);
  }

  @Test
  void aTaskThatWaitsForAQueuedOneRaisesTheLimitAtOnce() {
    GuardedExecutor pool = fixture.timed(adaptive(1, 4, 10));

    assertThat(nest(pool, 4)).succeedsWithin(PoolFixture.MAX_WAIT).isEqualTo(4);
    assertThat(nest(pool, 5))
        .failsWithin(PoolFixture.MAX_WAIT)
        .withThrowableThat()
        .withMessageContaining("deadlock");
  }

  private static CompletableFuture<Integer> nest(GuardedExecutor pool, int depth) {
    return pool.submitCompletable(() -> depth == 1 ? 1 : 1 + nest(pool, depth - 1).join());
  }

  @Test
  void tasksThatWaitForTheirKeyOrForAResumeDoNotRaiseTheLimit() {
    GuardedExecutor ordered = fixture.timed(adaptive(1, 8, 10).ordered(true));
    GuardedExecutor paused = fixture.timed(adaptive(1, 8, 10));
    paused.stop();
    for (int i = 0; i < 5; i++) {
      ordered.forKey("one").execute(fixture::holdUninterruptibly);
      var _ = paused.submit(Executors.callable(() -> {}));
    }
    await().until(() -> ordered.getActiveCount() == 1);

    fixture.pass(ofMinutes(1));
    fixture.pass(ofMinutes(1));

    assertThat(limit(ordered)).isEqualTo(1);
    assertThat(limit(paused)).isEqualTo(1);
  }

  @Test
  void aLowerLimitLeavesThreadsIdleUntilTheyRetire() {
    GuardedExecutor pool = fixture.timed(sized(1, 4, 100).growth(Growth.THREADS_FIRST));
    Semaphore ends = new Semaphore(0);
    for (int i = 0; i < 100; i++) {
      var _ = pool.submit(() -> failAfter(ends));
    }
    await().until(() -> pool.getActiveCount() == 4);
    pool.reconfigure(it -> it.growth(Growth.ADAPTIVE));

    for (int ended = 1; ended <= 80 && limit(pool) == 4; ended++) {
      int count = ended;
      fixture.pass(ofMillis(5));
      ends.release();
      await().until(() -> fixture.tasks("failed", "none") == count);
    }

    assertThat(limit(pool)).as("every task failed").isEqualTo(2);
    ends.release(2);
    await().until(() -> pool.getActiveCount() == 2);
    assertThat(pool.getPoolSize()).isEqualTo(4);
    pool.reconfigure(it -> it.keepAlive(Duration.ZERO));
    await().until(() -> pool.getPoolSize() == 2);
    ends.release(100);
  }

  private static String failAfter(Semaphore permit) {
    permit.acquireUninterruptibly();
    throw new IllegalStateException("as planned");
  }

  @Test
  void growthAndSizesChangeWhileItRuns() {
    GuardedExecutor pool = fixture.timed(adaptive(1, 6, 10));
    fixture.fill(pool, 10);

    pool.reconfigure(it -> it.coreSize(3));
    await().until(() -> pool.getActiveCount() == 3);
    pool.reconfigure(it -> it.growth(Growth.THREADS_FIRST));
    await().until(() -> pool.getActiveCount() == 6);
    pool.reconfigure(it -> it.coreSize(1).maxSize(20).growth(Growth.ADAPTIVE));
    assertThat(limit(pool)).as("it starts from what runs").isEqualTo(6);
    pool.reconfigure(it -> it.maxSize(2));
    assertThat(limit(pool)).isEqualTo(2);
  }
}
