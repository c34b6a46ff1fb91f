package io.github.executorguard;

import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.sized;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.internal.settings.InvalidSettingException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReconfigureTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @Test
  void aChangeAppliesWholeOrNotAtAll() {
    GuardedExecutor pool = fixture.pool(sized(2, 4, 100));
    List<CompletableFuture<String>> futures = fixture.fill(pool, 20);

    pool.reconfigure(settings -> settings.coreSize(8).maxSize(16));
    await().until(() -> pool.getActiveCount() == 8);
    assertThat(fixture.log)
        .containsExactly("Pool 'pool' changed: core-size 2 -> 8, max-size 4 -> 16.");

    PoolProfile small =
        pool.reconfigure(settings -> settings.coreSize(1).maxSize(1).queueCapacity(1));
    assertThatThrownBy(
            () -> pool.reconfigure(settings -> settings.coreSize(8).maxSize(4).queueCapacity(7)))
        .isInstanceOf(InvalidSettingException.class);
    assertThat(pool.profile()).isSameAs(small);
    assertThat(refusalOf(() -> pool.execute(() -> {}))).isEqualTo(Reason.FULL);

    fixture.release();
    assertThat(futures).extracting(CompletableFuture::join).containsOnly("released");
    await().until(() -> pool.getPoolSize() == 1);
  }

  @Test
  void theInheritedSettersResizeARunningPool() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0));
    fixture.fill(pool, 1);
    pool.setQueueCapacity(10);
    fixture.fill(pool, 10);
    assertThat(fixture.meter("executor.guard.queue.capacity")).isEqualTo(10);

    pool.setMaxPoolSize(4);
    pool.setCorePoolSize(3);
    pool.setKeepAliveSeconds(7);
    await().until(() -> pool.getActiveCount() == 3);

    ThreadPoolExecutor jdk = pool.getThreadPoolExecutor();
    assertThat(
            List.of(
                jdk.getCorePoolSize(),
                jdk.getMaximumPoolSize(),
                jdk.getPoolSize(),
                jdk.getActiveCount(),
                jdk.getQueue().size(),
                jdk.getQueue().remainingCapacity(),
                pool.getKeepAliveSeconds()))
        .containsExactly(3, 4, 3, 3, 8, 2, 7);
    assertThat(
            List.of(jdk.getTaskCount(), jdk.getCompletedTaskCount(), jdk.getKeepAliveTime(SECONDS)))
        .containsExactly(11L, 0L, 7L);
  }

  @Test
  void idleThreadsFollowAChangeWithoutWaitingForATask() {
    GuardedExecutor pool = fixture.pool(sized(3, 3, 0));
    pool.setPrestartAllCoreThreads(true);
    assertThat(pool.getPoolSize()).isEqualTo(3);
    await().during(Duration.ofMillis(50)).until(() -> pool.getPoolSize() == 3);

    pool.reconfigure(settings -> settings.coreSize(1).maxSize(1));
    await().until(() -> pool.getPoolSize() == 1);
  }

  @Test
  void aRunningPoolCanBecomeAdaptive() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 5).timeout(Duration.ofSeconds(100)));
    Future<?> hopeless = fixture.fill(pool, 2).get(1);
    pool.reconfigure(settings -> settings.queueOrder(PoolProfile.QueueOrder.ADAPTIVE));
    fixture.pass(Duration.ofSeconds(60));
    fixture.release();

    assertThat(PoolFixture.reasonOf(hopeless)).isEqualTo(Reason.SHED);
  }

  @Test
  void theJdkViewsSettersResizeToo() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 0));
    ThreadPoolExecutor jdk = pool.getThreadPoolExecutor();
    jdk.setMaximumPoolSize(4);
    jdk.setCorePoolSize(3);
    jdk.setKeepAliveTime(1, TimeUnit.HOURS);
    jdk.allowCoreThreadTimeOut(true);

    assertThat(pool.profile().settings())
        .containsAllEntriesOf(
            Map.of(
                "core-size",
                "3",
                "max-size",
                "4",
                "keep-alive",
                "3600s",
                "allow-core-thread-timeout",
                "true"));
    assertThat(jdk.prestartCoreThread()).isTrue();
    assertThat(jdk.prestartAllCoreThreads()).isEqualTo(2);
    assertThat(jdk.prestartCoreThread()).isFalse();
  }

  @Test
  void threadNamesStayUniqueThroughAResize() {
    GuardedExecutor pool = fixture.pool(sized(2, 2, 0));
    Set<String> names = ConcurrentHashMap.newKeySet();
    Callable<String> named =
        () -> {
          names.add(Thread.currentThread().getName());
          return fixture.hold();
        };
    pool.submit(named);
    pool.submit(named);
    pool.reconfigure(settings -> settings.coreSize(4).maxSize(4));
    pool.submit(named);
    pool.setThreadNamePrefix("renamed-");
    pool.submit(named);

    await().until(() -> names.size() == 4);
    assertThat(names).containsOnly("pool-1", "pool-2", "pool-3", "renamed-4");
  }

  @Test
  void aLargerThreadsFirstPoolStartsThreadsForWhatIsQueued() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10).growth(Growth.THREADS_FIRST));
    fixture.fill(pool, 3);

    pool.setMaxPoolSize(5);

    assertThat(pool.getPoolSize()).isEqualTo(3);
  }
}
