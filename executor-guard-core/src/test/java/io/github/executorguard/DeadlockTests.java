package io.github.executorguard;

import static io.github.executorguard.PoolFixture.failureOf;
import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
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

class DeadlockTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whenEveryWorkerWaitsForAQueuedChildOneChildFails(boolean join) {
    GuardedExecutor pool = fixture.pool(sized(5, 10, 25));
    Callable<String> parent =
        () -> {
          fixture.hold();
          CompletableFuture<String> child = pool.submitCompletable(() -> "child");
          return join ? child.join() : child.get();
        };
    List<CompletableFuture<String>> parents =
        Stream.generate(() -> pool.submitCompletable(parent)).limit(5).toList();
    await().until(() -> pool.getActiveCount() == 5);
    fixture.release();
    settle(pool);

    assertThat(fixture.lost).extracting(LostTask::reason).containsExactly(Reason.DEADLOCK);
    assertThat(parents).filteredOn(CompletableFuture::isCompletedExceptionally).hasSize(1);
  }

  @Test
  void aWorkerThatWillComeFreeIsNoDeadlock() {
    GuardedExecutor pool = fixture.pool(sized(2, 2, 5));
    fixture.fill(pool, 1);
    AtomicReference<CompletableFuture<String>> child = new AtomicReference<>();
    CompletableFuture<String> parent =
        pool.submitCompletable(
            () -> {
              child.set(pool.submitCompletable(() -> "child"));
              return child.get().join();
            });
    await().until(() -> child.get() != null && child.get().getNumberOfDependents() == 1);
    fixture.release();

    assertThat(parent.join()).isEqualTo("child");
  }

  @Test
  void aChainThroughARunningTaskIsSeen() {
    GuardedExecutor pool = fixture.pool(sized(2, 2, 5));
    CompletableFuture<String> top =
        pool.submitCompletable(
            () -> pool.submitCompletable(() -> pool.submitCompletable(() -> "leaf").join()).join());

    assertThat(reasonOf(top)).isEqualTo(Reason.DEADLOCK);
  }

  @Test
  void aCallbackThatWaitsOnTheOnlyWorkerIsSeen() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5));
    CompletableFuture<String> callback =
        fixture
            .fill(pool, 1)
            .get(0)
            .thenApply(value -> pool.submitCompletable(() -> "child").join());
    fixture.release();
    await().until(callback::isDone);

    assertThat(reasonOf(callback)).isEqualTo(Reason.DEADLOCK);
  }

  @Test
  void aTimedWaitIsLeftToItsOwnLimit() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5));
    Future<?> parent = pool.submit(() -> pool.submit(() -> {}).get(20, MILLISECONDS));

    assertThat(failureOf(parent)).isInstanceOf(java.util.concurrent.TimeoutException.class);
    assertThat(fixture.lost).isEmpty();
  }

  @Test
  void aDeadlockIsSeenThroughATaskThatAWorkerRunsAsACaller() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 1).rejection(Rejection.CALLER_RUNS));

    Future<Future<String>> child =
        pool.submit(
            () -> {
              Future<String> queued = pool.submit(() -> "child");
              pool.submit(() -> queued.get());
              return queued;
            });

    assertThat(reasonOf(child.get())).isEqualTo(Reason.DEADLOCK);
  }
}
