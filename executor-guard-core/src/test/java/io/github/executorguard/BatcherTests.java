package io.github.executorguard;

import static io.github.executorguard.PoolFixture.failureOf;
import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BatcherTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private final List<List<Integer>> batches = new CopyOnWriteArrayList<>();

  private static List<CompletableFuture<Void>> add(Batcher<Integer> batcher, int from, int to) {
    return IntStream.range(from, to).mapToObj(batcher::add).toList();
  }

  @Test
  void aLoneItemDoesNotWaitForCompany() {
    fixture.pool(sized(1, 1, 10)).<Integer>batching(50, batches::add).add(7).join();

    assertThat(batches).containsExactly(List.of(7));
  }

  @Test
  void aFreeWorkerTakesWhatIsWaitingOfOneBatcher() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    Batcher<Integer> one = pool.batching(3, batches::add);
    Batcher<Integer> other = pool.batching(3, batches::add);
    fixture.fill(pool, 1);
    add(one, 0, 2);
    add(other, 100, 102);
    add(one, 2, 6).get(1).cancel(false);
    fixture.release();
    settle(pool);

    assertThat(batches).containsExactly(List.of(0, 1, 2), List.of(100, 101), List.of(4, 5));
    assertThat(fixture.tasks("completed", "none")).isEqualTo(8);
    assertThat(fixture.meter("executor.guard.run")).isEqualTo(8);
  }

  @Test
  void waitingItemsFillTheQueueAndARunningBatchTakesOneWorker() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 3).rejection(Rejection.DROP));
    Batcher<Integer> batcher = pool.batching(10, items -> fixture.holdUninterruptibly());
    CompletableFuture<String> first = fixture.fill(pool, 1).get(0);
    List<CompletableFuture<Void>> running = add(batcher, 0, 4);
    assertThat(reasonOf(running.get(3))).isEqualTo(Reason.FULL);

    first.cancel(true);
    await().until(() -> pool.getQueueSize() == 0 && pool.getActiveCount() == 1);

    assertThat(running.get(1).cancel(true)).isFalse();
    assertThat(add(batcher, 4, 8))
        .extracting(Future::isDone)
        .containsExactly(false, false, false, true);
    assertThat(fixture.awaitLost(2)).extracting(LostTask::task).containsExactly(3, 7);
  }

  @Test
  void aFailingHandlerFailsItsOwnBatchOnly() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    fixture.fill(pool, 1);
    List<CompletableFuture<Void>> futures =
        add(
            pool.batching(
                2,
                items -> {
                  if (items.contains(2)) {
                    throw new IllegalStateException("bad row");
                  }
                }),
            0,
            6);
    fixture.release();
    settle(pool);

    assertThat(futures)
        .extracting(CompletableFuture::isCompletedExceptionally)
        .containsExactly(false, false, true, true, false, false);
    assertThat(fixture.tasks("failed", "none")).isEqualTo(2);
    assertThat(fixture.log).containsExactly("Task BatcherTests failed in pool 'pool'");
  }

  @Test
  void aRunningBatchTimesOutWithItsOldestItem() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 10).timeout(ofSeconds(100)));
    Batcher<Integer> batcher = pool.batching(10, items -> fixture.holdUninterruptibly());
    pool.stop();
    CompletableFuture<Void> older = batcher.add(1);
    fixture.pass(ofSeconds(60));
    CompletableFuture<Void> newer = batcher.add(2);
    pool.start();
    await().until(() -> pool.getActiveCount() == 1);
    fixture.pass(ofSeconds(40));

    assertThat(List.of(failureOf(older), failureOf(newer)))
        .hasOnlyElementsOfType(PoolTimeoutException.class);
    assertThat(fixture.tasks("abandoned", "timeout")).isEqualTo(2);
  }

  @Test
  void badArgumentsAreRefused() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));

    assertThatThrownBy(() -> pool.batching(0, items -> {})).hasMessageContaining("at least 1");
    assertThatThrownBy(() -> pool.batching(1, items -> {}).add(null))
        .isInstanceOf(NullPointerException.class);
  }

  @Test
  void oneItemsCallbackReachesNoOtherItemOfItsBatch() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    Batcher<Integer> batcher = pool.batching(5, items -> {});
    pool.stop();
    batcher.add(1).thenRun(BatcherTests::interruptAndThrowTheUnprintable);
    CompletableFuture<Boolean> sibling = batcher.add(2).thenApply(done -> Thread.interrupted());

    pool.start();
    settle(pool);

    assertThat(sibling).isCompletedWithValue(false);
  }

  private static void interruptAndThrowTheUnprintable() {
    Thread.currentThread().interrupt();
    throw new IllegalStateException() {
      @Override
      public String getMessage() {
        throw new UnsupportedOperationException();
      }
    };
  }
}
