package io.github.executorguard;

import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.netty.util.concurrent.EventExecutorGroup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a pool does with threads that are not its own, or that it can no longer count on. */
class CallerThreadTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @Test
  void aTaskThatItsCallerRunsTimesOutWhileItRuns() {
    GuardedExecutor pool =
        fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS).maxHeldCallers(1));
    fixture.fill(pool, 1);
    pool.reconfigure(settings -> settings.timeout(ofMillis(20)));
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
  void aNettyEventLoopIsNeverHeldButNettysBlockingPoolIs() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS));
    fixture.fill(pool, 1);
    EventExecutorGroup loops = new NioEventLoopGroup(1);
    EventExecutorGroup blocking = new DefaultEventExecutorGroup(1);
    try {
      assertThat(reasonOf(loops.submit(() -> pool.submit(() -> "never"))))
          .isEqualTo(Reason.EVENT_LOOP);
      assertThat(blocking.submit(() -> pool.submit(() -> "ran").get()).get()).isEqualTo("ran");
    } finally {
      loops.shutdownGracefully(0, 1, TimeUnit.SECONDS);
      blocking.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
  }

  @Test
  void aWorkerWhoseWaitWasInterruptedIsNoLongerPartOfADeadlock() {
    GuardedExecutor pool = fixture.pool(sized(2, 2, 5));
    CountDownLatch gaveUp = new CountDownLatch(1);
    AtomicReference<CompletableFuture<String>> child = new AtomicReference<>();
    CompletableFuture<String> parent =
        pool.submitCompletable(() -> {
          gaveUp.await();
          child.set(pool.submitCompletable(() -> "child"));
          return child.get().join();
        });
    pool.execute(() -> {
      Future<?> forgotten = pool.submit(() -> {});
      Thread.currentThread().interrupt();
      assertThatThrownBy(forgotten::get).isInstanceOf(InterruptedException.class);
      gaveUp.countDown();
      fixture.holdUninterruptibly();
    });
    await()
        .until(() ->
            child.get() != null
                && (child.get().isDone() || child.get().getNumberOfDependents() == 1));
    fixture.release();

    assertThat(parent.join()).isEqualTo("child");
  }
}
