package io.github.executorguard;

import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.internal.loss.CallbackExecutor;
import io.github.executorguard.shaded.io.netty.util.concurrent.FastThreadLocalThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a pool does with threads that are not its own, or that it can no longer count on. */
class CallerThreadTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @Test
  void aTaskThatItsCallerRunsTimesOutWhileItRuns() {
    GuardedExecutor pool =
        fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS).timeout(ofMillis(20)));
    CompletableFuture.runAsync(fixture::holdUninterruptibly, pool);
    Future<?> caller = PoolFixture.elsewhere(() -> pool.submit(fixture::holdUninterruptibly));

    await().until(() -> fixture.tasks("abandoned", "timeout") == 1);
    assertThat(caller.isDone()).isFalse();
  }

  @Test
  void aWorkerThatRanAnotherPoolsTaskIsItsOwnPoolsAgain() throws Exception {
    GuardedExecutor own = fixture.pool(sized(1, 1, 0).timeout(Duration.ofHours(1)));
    GuardedExecutor full =
        fixture.pool(
            PoolProfile.builder("full")
                .coreSize(1)
                .queueCapacity(0)
                .rejection(Rejection.CALLER_RUNS));
    fixture.fill(full, 1);

    List<Object> seen =
        own.call(
            "outer",
            () ->
                List.of(
                    full.submit(() -> own.call("inner", () -> "in place")).get(),
                    CurrentTask.timeLeft().isPresent()));

    assertThat(seen).containsExactly("in place", true);
  }

  @Test
  void aNettyThreadIsNeverHeld() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS));
    fixture.fill(pool, 1);
    FutureTask<Future<?>> submission = new FutureTask<>(() -> pool.submit(() -> {}));
    new FastThreadLocalThread(submission) {}.start();

    assertThat(reasonOf(submission)).isEqualTo(Reason.EVENT_LOOP);
  }

  @Test
  void aWorkerWhoseWaitWasInterruptedIsNoLongerPartOfADeadlock() {
    GuardedExecutor pool = fixture.pool(sized(2, 2, 5));
    CountDownLatch gaveUp = new CountDownLatch(1);
    AtomicReference<CompletableFuture<String>> child = new AtomicReference<>();
    CompletableFuture<String> parent =
        pool.submitCompletable(
            () -> {
              gaveUp.await();
              child.set(pool.submitCompletable(() -> "child"));
              return child.get().join();
            });
    pool.execute(
        () -> {
          Future<?> forgotten = pool.submit(() -> {});
          Thread.currentThread().interrupt();
          assertThatThrownBy(forgotten::get).isInstanceOf(InterruptedException.class);
          gaveUp.countDown();
          fixture.holdUninterruptibly();
        });
    await()
        .until(
            () ->
                child.get() != null
                    && (child.get().isDone() || child.get().getNumberOfDependents() == 1));
    fixture.release();

    assertThat(parent.join()).isEqualTo("child");
  }

  @Test
  void aLostTaskIsAnnouncedEvenIfNoThreadCanBeHadForIt() {
    List<String> ran = new ArrayList<>();
    CallbackExecutor callbacks =
        new CallbackExecutor(
            body -> {
              throw new OutOfMemoryError("unable to create native thread");
            });
    callbacks.execute(() -> ran.add("first"));
    callbacks.execute(() -> ran.add("second"));

    assertThat(ran).containsExactly("first", "second");
  }
}
