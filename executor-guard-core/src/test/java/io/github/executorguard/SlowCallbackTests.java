package io.github.executorguard;

import static io.github.executorguard.PoolFixture.failureOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No listener or callback stops a pool, or holds another caller's future. */
class SlowCallbackTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @Test
  void aStuckListenerHoldsNoFutureAndNoSubmitterAndWhatItMissesIsCounted() {
    GuardedExecutor pool =
        fixture.bare(sized(1, 1, 1).rejection(Rejection.DROP).timeout(ofHours(1)));
    AtomicInteger heard = new AtomicInteger();
    pool.addLossListener(lost -> {
      heard.incrementAndGet();
      fixture.holdUninterruptibly();
    });
    List<CompletableFuture<String>> accepted = fixture.fill(pool, 2);

    IntStream.range(0, 5000).forEach(i -> pool.submit(() -> {}));
    fixture.pass(ofHours(1));

    assertThat(accepted)
        .map(PoolFixture::failureOf)
        .hasOnlyElementsOfType(PoolTimeoutException.class);
    fixture.release();
    settle(pool);
    assertThat(heard).hasValueBetween(1024, 1030);
    assertThat(fixture.meter("executor.guard.listener.skipped")).isEqualTo(5002 - heard.get());
  }

  @Test
  void aQuickListenerHearsOfAWholeQueueThatIsLostAtOnce() {
    GuardedExecutor pool = fixture.bare(sized(1, 1, 50_000));
    AtomicInteger heard = new AtomicInteger();
    pool.addLossListener(lost -> heard.incrementAndGet());
    fixture.fill(pool, 50_001);

    pool.getThreadPoolExecutor().shutdownNow();
    settle(pool);

    assertThat(heard).hasValue(50_001);
  }

  @ParameterizedTest
  @EnumSource(names = {"DROP", "DROP_OLDEST"})
  void aListenerThatSubmitsEachLostTaskAgainComesToAnEnd(Rejection policy) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 1).rejection(policy));
    pool.addLossListener(lost -> pool.execute((Runnable) lost.task()));
    fixture.fill(pool, 1);
    pool.execute(() -> {});

    pool.execute(() -> {});

    await().until(() -> fixture.meter("executor.guard.listener.skipped") == 1);
    assertThat(pool.snapshot().count(Outcome.DROPPED)).isEqualTo(2);
  }

  @Test
  void pastTheLimitOfStuckCallbacksAFutureWithoutOneStillCompletes() {
    GuardedExecutor pool = fixture.bare(sized(1, 1, 2000).timeout(ofHours(1)));
    pool.stop();
    AtomicInteger stuck = new AtomicInteger();
    for (int i = 0; i < 1100; i++) {
      pool.submitCompletable(() -> {})
          .whenComplete((result, failure) -> {
            stuck.incrementAndGet();
            fixture.holdUninterruptibly();
          });
    }
    fixture.pass(ofHours(1));
    await().until(() -> stuck.get() == 1024);
    Future<?> other = pool.submit(() -> {});

    fixture.pass(ofHours(1));

    assertThat(failureOf(other)).isInstanceOf(PoolTimeoutException.class);
    assertThat(stuck).hasValue(1024);
  }

  @Test
  void aWorkerThatIsStuckInACallbackIsReplaced() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5));
    pool.stop();
    pool.submitCompletable(() -> {}).thenRun(fixture::holdUninterruptibly);
    pool.start();

    assertThat(pool.submit(() -> "ran").get()).isEqualTo("ran");
    assertThat(pool.getPoolSize()).isOne();
  }

  @Test
  void oneItemsCallbackHoldsNoOtherItemOfItsBatch() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    Batcher<Integer> batcher = pool.batching(10, items -> {});
    pool.stop();
    batcher.add(0).thenRun(fixture::holdUninterruptibly);
    CompletableFuture<Void> first = batcher.add(1);
    CompletableFuture<String> last = batcher.add(2).thenApply(done -> "last");
    CompletableFuture<String> waitsForLast = first.thenApply(done -> last.join());

    pool.start();

    await().until(waitsForLast::isDone);
    assertThat(waitsForLast).isCompletedWithValue("last");
  }

  @ParameterizedTest
  @EnumSource(names = {"DROP", "CALLER_RUNS"})
  void aRetryThatRecursesUntilTheStackOverflowsLeavesThePoolWhole(Rejection policy)
      throws Exception {
    GuardedExecutor pool = fixture.bare(sized(1, 1, 0).rejection(policy));
    fixture.fill(pool, 1);

    for (int depth = 0; depth < 40; depth++) {
      FutureTask<Void> caller = new FutureTask<>(() -> retryForEver(pool), null);
      new Thread(null, caller, "caller", (256 + 4L * depth) * 1024).start();
      caller.get();
    }

    fixture.release();
    settle(pool);
    assertThat(pool.submit(() -> "ran").get()).isEqualTo("ran");
  }

  private static void retryForEver(GuardedExecutor pool) {
    pool.submitCompletable(() -> retryForEver(pool))
        .whenComplete((result, failure) -> {
          if (failure instanceof PoolRejectedException) {
            retryForEver(pool);
          }
        });
  }
}
