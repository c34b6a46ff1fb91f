package io.github.executorguard;

import static io.github.executorguard.PoolFixture.elsewhere;
import static io.github.executorguard.PoolFixture.failureOf;
import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadlockTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whenEveryWorkerWaitsForAQueuedChildOneChildFails(boolean join) {
    GuardedExecutor pool = fixture.pool(sized(5, 5, 25));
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
        pool.submitCompletable(() -> {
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
    // Its clock stands still, so the worker is not replaced as stuck before it begins to wait.
    GuardedExecutor pool = fixture.timed(sized(1, 1, 5));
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
        pool.submit(() -> {
          Future<String> queued = pool.submit(() -> "child");
          pool.submit(() -> queued.get());
          return queued;
        });

    assertThat(reasonOf(child.get())).isEqualTo(Reason.DEADLOCK);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5})
  void aRingOfPoolsGrowsIfItCanAndOtherwiseFailsOneTask(int ringSize) throws Exception {
    List<GuardedExecutor> ring =
        Stream.generate(() -> fixture.pool(sized(1, 1, 10))).limit(ringSize).toList();

    assertThat(refusalOf(() -> callAround(ring, 0))).isEqualTo(Reason.DEADLOCK);
    ring.get(0).setMaxPoolSize(2);
    assertThat(callAround(ring, 0)).isEqualTo("back");
  }

  private static String callAround(List<GuardedExecutor> ring, int step) throws Exception {
    return ring.get(step % ring.size())
        .call("step", () -> step == ring.size() ? "back" : callAround(ring, step + 1));
  }

  /** Both workers may find the deadlock at the same moment. */
  @RepeatedTest(50)
  void twoPoolsThatWaitForEachOthersStagesLoseOneTask() {
    GuardedExecutor one = fixture.pool(sized(1, 1, 10));
    GuardedExecutor other = fixture.pool(sized(1, 1, 10));
    CyclicBarrier bothRun = new CyclicBarrier(2);
    Function<GuardedExecutor, Callable<Integer>> asking =
        target ->
            () -> {
              bothRun.await();
              return target
                  .submitCompletable(() -> "answer")
                  .thenApply(String::length)
                  .thenApply(n -> n + 1)
                  .join();
            };

    List<CompletableFuture<Integer>> askers =
        List.of(
            one.submitCompletable(asking.apply(other)), other.submitCompletable(asking.apply(one)));

    assertThat(askers)
        .map(asker -> asker.exceptionally(failure -> -1).join())
        .containsExactlyInAnyOrder(7, -1);
  }

  @Test
  void aRingWithAWorkerThatWillComeFreeLosesNothing() throws Exception {
    GuardedExecutor first = fixture.pool(sized(2, 2, 10));
    fixture.fill(first, 1);
    List<GuardedExecutor> ring = List.of(first, fixture.pool(sized(1, 1, 10)));
    Future<String> call = elsewhere(() -> callAround(ring, 0));
    await().until(() -> first.getQueueSize() == 1);

    fixture.release();

    assertThat(call.get()).isEqualTo("back");
  }

  @Test
  void aWaitThatCanEndWithoutItsTaskIsNoDeadlock() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    Supplier<CompletableFuture<String>> queued = () -> pool.submitCompletable(() -> "task");
    Supplier<CompletableFuture<String>> other =
        () -> new CompletableFuture<String>().completeOnTimeout("other", 50, MILLISECONDS);

    Future<List<String>> answers =
        pool.submit(() ->
            List.of(
                queued.get().completeOnTimeout("fallback", 50, MILLISECONDS).join(),
                queued
                    .get()
                    .orTimeout(50, MILLISECONDS)
                    .exceptionally(failure -> failure.getClass().getSimpleName())
                    .join(),
                queued
                    .get()
                    .applyToEither(other.get(), answer -> answer)
                    .thenApply(String::trim)
                    .join()));

    assertThat(answers.get()).containsExactly("fallback", "TimeoutException", "other");
  }
}
