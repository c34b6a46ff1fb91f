package io.github.executorguard;

import static io.github.executorguard.Rig.failureOf;
import static io.github.executorguard.Rig.reasonOf;
import static io.github.executorguard.Rig.settle;
import static io.github.executorguard.Rig.sized;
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

class BatcherTest {
  @RegisterExtension final Rig rig = new Rig();

  private final List<List<Integer>> batches = new CopyOnWriteArrayList<>();

  private static List<CompletableFuture<Void>> add(Batcher<Integer> batcher, int from, int to) {
    return IntStream.range(from, to).mapToObj(batcher::add).toList();
  }

  @Test
  void aLoneItemDoesNotWaitForCompany() {
    rig.pool(sized(1, 1, 10)).<Integer>batching(50, batches::add).add(7).join();

    assertThat(batches).containsExactly(List.of(7));
  }

  @Test
  void aFreeWorkerTakesWhatIsWaitingOfOneBatcher() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 10));
    Batcher<Integer> one = pool.batching(3, batches::add);
    Batcher<Integer> other = pool.batching(3, batches::add);
    rig.fill(pool, 1);
    add(one, 0, 2);
    add(other, 100, 102);
    add(one, 2, 6).get(1).cancel(false);
    rig.release();
    settle(pool);

    assertThat(batches).containsExactly(List.of(0, 1, 2), List.of(100, 101), List.of(4, 5));
    assertThat(rig.tasks("completed", "none")).isEqualTo(8);
    assertThat(rig.meter("executor.guard.run")).isEqualTo(8);
  }

  @Test
  void waitingItemsFillTheQueueAndARunningBatchTakesOneWorker() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 3).rejection(Rejection.DROP));
    Batcher<Integer> batcher = pool.batching(10, items -> rig.holdStubbornly());
    CompletableFuture<String> first = rig.fill(pool, 1).get(0);
    List<CompletableFuture<Void>> running = add(batcher, 0, 4);
    assertThat(reasonOf(running.get(3))).isEqualTo(Reason.FULL);

    first.cancel(true);
    await().until(() -> pool.getQueueSize() == 0 && pool.getActiveCount() == 1);

    assertThat(running.get(1).cancel(true)).isFalse();
    assertThat(add(batcher, 4, 8))
        .extracting(Future::isDone)
        .containsExactly(false, false, false, true);
    assertThat(rig.lost).extracting(LostTask::task).containsExactly(3, 7);
  }

  @Test
  void aFailingHandlerFailsItsOwnBatchOnly() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 10));
    rig.fill(pool, 1);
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
    rig.release();
    settle(pool);

    assertThat(futures)
        .extracting(CompletableFuture::isCompletedExceptionally)
        .containsExactly(false, false, true, true, false, false);
    assertThat(rig.tasks("failed", "none")).isEqualTo(2);
    assertThat(rig.log).containsExactly("Task BatcherTest failed in pool 'pool'");
  }

  @Test
  void aRunningBatchTimesOutWithItsOldestItem() {
    GuardedExecutor pool = rig.timed(sized(1, 1, 10).timeout(ofSeconds(100)));
    Batcher<Integer> batcher = pool.batching(10, items -> rig.holdStubbornly());
    pool.stop();
    CompletableFuture<Void> older = batcher.add(1);
    rig.pass(ofSeconds(60));
    CompletableFuture<Void> newer = batcher.add(2);
    pool.start();
    await().until(() -> pool.getActiveCount() == 1);
    rig.pass(ofSeconds(40));

    assertThat(List.of(failureOf(older), failureOf(newer)))
        .hasOnlyElementsOfType(PoolTimeoutException.class);
    assertThat(rig.tasks("abandoned", "timeout")).isEqualTo(2);
  }

  @Test
  void badArgumentsAreRefused() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 10));

    assertThatThrownBy(() -> pool.batching(0, items -> {})).hasMessageContaining("at least 1");
    assertThatThrownBy(() -> pool.batching(1, items -> {}).add(null))
        .isInstanceOf(NullPointerException.class);
  }
}
