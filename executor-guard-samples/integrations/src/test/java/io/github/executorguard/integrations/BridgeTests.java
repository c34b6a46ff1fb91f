package io.github.executorguard.integrations;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Rejection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Work that another library sends to a pool ends with a result or an error. */
class BridgeTests {
  private final CountDownLatch gate = new CountDownLatch(1);
  private final List<ThreadPoolTaskExecutor> pools = new ArrayList<>();

  private GuardedExecutor busy(PoolProfile.Builder settings) {
    GuardedExecutor pool =
        new GuardedExecutor(settings.coreSize(1).interruptOnTimeout(false).build());
    pools.add(pool);
    CountDownLatch started = new CountDownLatch(1);
    pool.execute(() -> {
      started.countDown();
      Uninterruptibles.awaitUninterruptibly(gate);
    });
    Uninterruptibles.awaitUninterruptibly(started);
    return pool;
  }

  /**
   * Returns the result, or the error that was thrown at once or later. Fails if there is neither.
   */
  private static Object endOf(Callable<Future<?>> sending) {
    try {
      return sending.call().get(30, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new AssertionError("Its owner would wait for ever", e);
    } catch (Exception e) {
      return e;
    }
  }

  @AfterEach
  void shutDown() {
    gate.countDown();
    pools.forEach(ThreadPoolTaskExecutor::shutdown);
  }

  @ParameterizedTest
  @EnumSource
  void givesItsResultOnBothPools(Bridge bridge) {
    for (Maker maker : Maker.values()) {
      ThreadPoolTaskExecutor pool = maker.pool();
      pools.add(pool);
      assertThat(endOf(() -> bridge.send(pool))).as("on %s", maker).isEqualTo("done");
    }
  }

  @ParameterizedTest
  @EnumSource
  void getsAnErrorFromAFullPoolThatDrops(Bridge bridge) {
    GuardedExecutor pool =
        busy(PoolProfile.builder("work").queueCapacity(0).rejection(Rejection.DROP));

    assertThat(endOf(() -> bridge.send(pool))).isInstanceOf(Exception.class);
    assertThat(pool.snapshot().saturated()).isPositive();
  }

  @ParameterizedTest
  @EnumSource
  void endsThoughNewerTasksWouldEvictIt(Bridge bridge) {
    GuardedExecutor pool =
        busy(PoolProfile.builder("work").queueCapacity(1).rejection(Rejection.DROP_OLDEST));
    Future<?> sent = bridge.send(pool);

    pool.submit(() -> {});
    gate.countDown();

    assertThat(endOf(() -> sent))
        .matches(end -> end.equals("done") || end instanceof CancellationException);
  }

  @ParameterizedTest
  @EnumSource
  void endsThoughItWaitedLongerThanTheTimeout(Bridge bridge) {
    GuardedExecutor pool = busy(PoolProfile.builder("work").timeout(ofMillis(50)));
    Future<?> sent = bridge.send(pool);
    Future<?> behind = pool.submit(() -> {});
    await().forever().until(behind::isDone);

    gate.countDown();

    assertThat(endOf(() -> sent))
        .matches(end -> end.equals("done") || end instanceof CancellationException);
  }
}
