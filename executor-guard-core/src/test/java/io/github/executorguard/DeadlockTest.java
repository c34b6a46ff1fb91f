package io.github.executorguard;

import static io.github.executorguard.Rig.failureOf;
import static io.github.executorguard.Rig.reasonOf;
import static io.github.executorguard.Rig.settle;
import static io.github.executorguard.Rig.sized;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadlockTest {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whenEveryWorkerWaitsForAQueuedChildOneChildFails(boolean join) {
    GuardedExecutor pool = rig.pool(sized(5, 10, 25));
    Callable<String> parent =
        () -> {
          rig.hold();
          CompletableFuture<String> child = pool.submitCompletable(() -> "child");
          return join ? child.join() : child.get();
        };
    List<CompletableFuture<String>> parents =
        Stream.generate(() -> pool.submitCompletable(parent)).limit(5).toList();
    await().until(() -> pool.getActiveCount() == 5);
    rig.release();
    settle(pool);

    assertThat(rig.lost).extracting(LostTask::reason).containsExactly(Reason.DEADLOCK);
    assertThat(parents).filteredOn(CompletableFuture::isCompletedExceptionally).hasSize(1);
  }

  @Test
  void aWorkerThatWillComeFreeIsNoDeadlock() {
    GuardedExecutor pool = rig.pool(sized(2, 2, 5));
    rig.fill(pool, 1);
    AtomicReference<CompletableFuture<String>> child = new AtomicReference<>();
    CompletableFuture<String> parent =
        pool.submitCompletable(
            () -> {
              child.set(pool.submitCompletable(() -> "child"));
              return child.get().join();
            });
    await().until(() -> child.get() != null && child.get().getNumberOfDependents() == 1);
    rig.release();

    assertThat(parent.join()).isEqualTo("child");
  }

  @Test
  void aChainThroughARunningTaskIsSeen() {
    GuardedExecutor pool = rig.pool(sized(2, 2, 5));
    CompletableFuture<String> top =
        pool.submitCompletable(
            () -> pool.submitCompletable(() -> pool.submitCompletable(() -> "leaf").join()).join());

    assertThat(reasonOf(top)).isEqualTo(Reason.DEADLOCK);
  }

  @Test
  void aCallbackThatWaitsOnTheOnlyWorkerIsSeen() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 5));
    CompletableFuture<String> callback =
        rig.fill(pool, 1).get(0).thenApply(value -> pool.submitCompletable(() -> "child").join());
    rig.release();
    await().until(callback::isDone);

    assertThat(reasonOf(callback)).isEqualTo(Reason.DEADLOCK);
  }

  @Test
  void aTimedWaitIsLeftToItsOwnLimit() {
    GuardedExecutor pool = rig.pool(sized(1, 1, 5));
    Future<?> parent = pool.submit(() -> pool.submit(() -> {}).get(20, MILLISECONDS));

    assertThat(failureOf(parent)).isInstanceOf(java.util.concurrent.TimeoutException.class);
    assertThat(rig.lost).isEmpty();
  }
}
