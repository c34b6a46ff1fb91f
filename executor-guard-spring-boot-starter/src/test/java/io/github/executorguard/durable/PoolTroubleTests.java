package io.github.executorguard.durable;

import static io.github.executorguard.durable.Cluster.TABLE;
import static io.github.executorguard.durable.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.Outcome;
import io.github.executorguard.Reason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a pool does to its tasks must never cost a row, or run one twice. */
class PoolTroubleTests {
  @RegisterExtension final Cluster cluster = new Cluster();

  @Test
  void thePoolsSizeBoundsConcurrencyAsItChanges() {
    Instance app = cluster.start();
    Semaphore finish = new Semaphore(0);
    AtomicInteger running = new AtomicInteger();
    List<Integer> seen = new CopyOnWriteArrayList<>();
    app.billing()
        .then(account -> {
          seen.add(running.incrementAndGet());
          finish.acquire();
          running.decrementAndGet();
        });

    app.chargeTogether(Billing.accounts(20));
    eventually().until(() -> seen.size() == 2);
    assertThat(cluster.rows("picked")).as("slow work is not hoarded").isEqualTo(2);
    app.pool().reconfigure(pool -> pool.coreSize(5).maxSize(5));
    eventually().until(() -> seen.size() == 5);
    app.pool().reconfigure(pool -> pool.coreSize(1).maxSize(1));
    finish.release(20);

    cluster.awaitEmpty();
    assertThat(seen.subList(5, 20)).containsOnly(1);
    assertThat(app.pool().snapshot().submitted()).isEqualTo(20);
  }

  @Test
  void anAdaptivePoolGrowsForItsBacklog() {
    Instance app = cluster.start("pools.billing.max-size=5", "pools.billing.growth=adaptive");
    CountDownLatch together = new CountDownLatch(5);
    app.billing()
        .then(account -> {
          together.countDown();
          together.await();
        });

    app.chargeTogether(Billing.accounts(20));

    cluster.awaitEmpty();
    assertThat(app.pool().getThreadPoolExecutor().getLargestPoolSize()).isEqualTo(5);
  }

  @Test
  void aPoolWithoutAQueueNeverRefusesItsOwnAttempts() {
    Instance app = cluster.start("pools.billing.max-size=3", "pools.billing.queue-capacity=0");

    app.chargeTogether(Billing.accounts(200));

    cluster.awaitEmpty();
    assertThat(app.pool().snapshot().submitted()).isEqualTo(200);
    assertThat(app.pool().snapshot().saturated()).isZero();
  }

  public static class Mail {
    final CountDownLatch sent = new CountDownLatch(1);

    @Durable(value = "mail", name = "send")
    public void send(String to) {
      sent.countDown();
    }

    void awaitSent() throws InterruptedException {
      assertThat(sent.await(30, TimeUnit.SECONDS)).isTrue();
    }
  }

  /** There are ten connections: one for heartbeats, one for mail, and at most eight for billing. */
  @ParameterizedTest
  @ValueSource(ints = {2, 20})
  void onePoolsBacklogDoesNotDelayAnother(int threads) throws Exception {
    Instance app =
        cluster
            .instance("pools.mail.core-size=1", "pools.billing.core-size=" + threads)
            .start(Billing.class, Mail.class);
    CountDownLatch gate = cluster.gate();
    app.billing().then(account -> gate.await());
    app.chargeTogether(Billing.accounts(50));
    eventually().until(() -> app.billing().attempts().size() >= Math.min(threads, 8));

    app.bean(Mail.class).send("ada");

    app.bean(Mail.class).awaitSent();
    assertThat(cluster.rows()).isEqualTo(50);
    assertThat(app.billing().attempts()).hasSize(Math.min(threads, 8));
  }

  private CountDownLatch occupy(Instance app) {
    CountDownLatch gate = cluster.gate();
    app.pool().submit(() -> gate.await(2, TimeUnit.MINUTES));
    eventually().until(() -> app.pool().getActiveCount() == 1);
    return gate;
  }

  private Instance startWithOneThread(String... settings) {
    return cluster.start(
        Stream.concat(
                Stream.of("pools.billing.core-size=1", "durable.max-attempts=1"),
                Stream.of(settings))
            .toArray(String[]::new));
  }

  private void assertRunsOnceAsAFirstAttempt(Instance app) {
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactly("ada");
    assertThat(app.billing().attempts())
        .singleElement()
        .satisfies(attempt -> {
          assertThat(attempt.number()).isOne();
          assertThat(attempt.thread()).startsWith("billing-");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"abort", "drop", "caller-runs", "block"})
  void aRefusedAttemptUsesUpNothing(String policy) {
    Instance app =
        startWithOneThread("pools.billing.queue-capacity=0", "pools.billing.rejection=" + policy);
    if (policy.equals("caller-runs") || policy.equals("block")) {
      app.pool().reconfigure(pool -> pool.blockTimeout(Duration.ofMillis(5)));
    }
    CountDownLatch gate = occupy(app);

    app.billing().charge("ada");

    eventually().until(() -> app.pool().snapshot().saturated() >= 3);
    assertThat(app.billing().attempts()).isEmpty();
    gate.countDown();
    assertRunsOnceAsAFirstAttempt(app);
  }

  @Test
  void anEvictedAttemptUsesUpNothing() {
    Instance app =
        startWithOneThread("pools.billing.queue-capacity=1", "pools.billing.rejection=drop-oldest");
    CountDownLatch gate = occupy(app);
    app.billing().charge("ada");
    eventually().until(() -> app.pool().getQueueSize() == 1);

    app.pool().execute(() -> {});

    assertThat(app.pool().snapshot().count(Outcome.DROPPED, Reason.EVICTED)).isPositive();
    gate.countDown();
    assertRunsOnceAsAFirstAttempt(app);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fifo", "adaptive"})
  void anExpiredAttemptUsesUpNothing(String order) {
    Instance app =
        startWithOneThread("pools.billing.timeout=1h", "pools.billing.queue-order=" + order);
    CountDownLatch gate = occupy(app);
    app.pool().reconfigure(pool -> pool.timeout(Duration.ofMillis(10)));

    app.billing().charge("ada");

    eventually().until(() -> app.pool().snapshot().count(Outcome.DROPPED) >= 2);
    app.pool().reconfigure(pool -> pool.timeout(Duration.ofHours(1)));
    // An attempt that stays queued this long has the new timeout.
    String old = "last_heartbeat < " + Cluster.now() + " - interval '1' second";
    eventually().until(() -> app.pool().getQueueSize() == 1 && cluster.rows(old) == 1);
    gate.countDown();
    assertRunsOnceAsAFirstAttempt(app);
  }

  @Test
  void anAttemptThatOutlivesItsTimeoutCannotCommit() {
    Instance app = cluster.start("pools.billing.timeout=1s");
    Semaphore finish = new Semaphore(0);
    AtomicBoolean first = new AtomicBoolean(true);
    app.billing()
        .then(account -> {
          if (first.getAndSet(false)) {
            app.pool().reconfigure(pool -> pool.timeout(Duration.ofHours(1)));
            finish.acquireUninterruptibly();
          }
        });

    app.billing().charge("ada");

    cluster.awaitEmpty();
    assertThat(app.pool().snapshot().count(Outcome.ABANDONED, Reason.TIMEOUT)).isPositive();
    finish.release();
    assertThat(app.pool().awaitIdle(Duration.ofMinutes(1))).isTrue();
    assertThat(cluster.charged()).containsExactly("ada");
    assertThat(app.billing().attempts()).extracting(Billing.Attempt::number).containsExactly(1, 2);
  }

  @Test
  void closingFinishesRunningWorkAndLeavesTheRestUnclaimed() {
    Instance app = cluster.start("durable.heartbeat=2s");
    CountDownLatch gate = cluster.gate();
    app.billing().then(account -> gate.await());
    app.chargeTogether(Billing.accounts(10));
    eventually().until(() -> app.billing().attempts().size() == 2);
    CompletableFuture<Void> closed =
        CompletableFuture.runAsync(app::close, r -> new Thread(r).start());

    eventually().until(() -> app.context.isClosed());
    Object closingAt =
        cluster.jdbc.queryForObject("select max(last_heartbeat) from " + TABLE, Object.class);
    String beats = "select count(*) from " + TABLE + " where last_heartbeat > ?";
    eventually().until(() -> cluster.jdbc.queryForObject(beats, Integer.class, closingAt) == 2);
    gate.countDown();
    closed.join();
    assertThat(cluster.charged()).hasSize(2);
    assertThat(cluster.rows("not picked and consecutive_failures = 0")).isEqualTo(8);
    cluster.start();
    cluster.awaitEmpty();
    assertThat(cluster.charged()).containsExactlyInAnyOrder(Billing.accounts(10));
  }

  @Test
  void anAttemptAbandonedAtShutdownIsHandedBackAndCannotCommit() {
    Instance app = startWithOneThread("shutdown.timeout=10ms", "durable.heartbeat=1h");
    Semaphore finish = new Semaphore(0);
    app.billing().then(account -> finish.acquireUninterruptibly());
    app.billing().charge("ada");
    eventually().until(() -> app.billing().attempts().size() == 1);
    var pool = app.pool();

    app.context.close();

    assertThat(pool.snapshot().count(Outcome.ABANDONED, Reason.SHUTDOWN)).isOne();
    eventually().until(() -> cluster.rows("not picked and consecutive_failures = 0") == 1);
    finish.release();
    eventually().until(() -> pool.getActiveCount() == 0);
    assertThat(cluster.charged()).isEmpty();
    assertRunsOnceAsAFirstAttempt(startWithOneThread());
  }

  @Test
  void aStoppedContextStoresCallsAndRunsThemWhenRestarted() {
    Instance app = cluster.start();
    app.context.stop();

    app.billing().charge("ada");

    assertThat(cluster.rows("not picked")).isOne();
    app.context.start();
    assertRunsOnceAsAFirstAttempt(app);
  }

  @Test
  void closingEndsEveryThread() {
    Instance app = cluster.instance("pools.mail.core-size=1").start(Mail.class);
    app.bean(Mail.class).send("ada");
    Callable<Boolean> alive =
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().matches("durable-.*-mail-\\d+"));
    eventually().until(alive);

    app.close();

    eventually().until(() -> !alive.call());
  }
}
