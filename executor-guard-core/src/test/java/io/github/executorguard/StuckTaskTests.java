package io.github.executorguard;

import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.scheduling.SchedulingAwareRunnable;

class StuckTaskTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private String callPartner() throws InterruptedException {
    return fixture.hold();
  }

  private void hang(GuardedExecutor pool, int tasks) {
    int before = pool.getActiveCount();
    for (int i = 0; i < tasks; i++) {
      pool.submitCompletable("StuckTaskTests.callPartner", this::callPartner);
    }
    await().until(() -> pool.getActiveCount() == before + tasks);
    await()
        .until(() ->
            RunningTask.longestOf(pool).stream()
                .allMatch(task -> task.stack().toString().contains("CountDownLatch.await")));
  }

  /** Returns a pool that has learned that its tasks are quick. */
  private GuardedExecutor warmedUp(int threads) {
    GuardedExecutor pool = fixture.timed(sized(threads, threads, 10));
    for (int i = 0; i < 20; i++) {
      pool.submitCompletable(
              "innocent",
              () -> {
                fixture.clock.advance(Duration.ofMillis(100));
                return "done";
              })
          .join();
    }
    return pool;
  }

  /** The timer sleeps on the real clock, so it is woken. */
  private void pass(GuardedExecutor pool, Duration time) {
    fixture.pass(time);
    pool.engine.wakeTimer();
  }

  @Test
  void stuckThreadsAreNamedAndChargedWhileOthersWork() {
    GuardedExecutor pool = warmedUp(4);
    hang(pool, 3);
    pass(pool, ofSeconds(5));
    assertThat(PoolReport.of(pool).diagnosis().state()).isEqualTo(Diagnosis.State.HEALTHY);
    pass(pool, ofSeconds(7));
    pool.submitCompletable("innocent", () -> "done").join();

    PoolReport report = PoolReport.of(pool);
    assertThat(report.diagnosis().state()).isEqualTo(Diagnosis.State.SLOW_DOWNSTREAM);
    assertThat(report.diagnosis().summary())
        .contains(
            "3 tasks are stuck. The oldest is StuckTaskTests.callPartner, which has run for 12 s");
    assertThat(report.methods().get(0).name()).isEqualTo("StuckTaskTests.callPartner");
    assertThat(report.methods().get(0).threadSeconds()).isEqualTo(36);
    assertThat(fixture.meter("executor.guard.thread.time", "task", "StuckTaskTests.callPartner"))
        .isEqualTo(36);
    assertThat(oldestAge()).isEqualTo(12);

    fixture.release();
    settle(pool);
    assertThat(fixture.meter("executor.guard.thread.time", "task", "StuckTaskTests.callPartner"))
        .isEqualTo(36);
    assertThat(oldestAge()).isZero();
    assertThat(RunningTask.longestOf(pool)).isEmpty();
  }

  private double oldestAge() {
    return fixture
        .registry
        .get("executor.guard.running.oldest.age")
        .timeGauge()
        .value(TimeUnit.SECONDS);
  }

  @Test
  void aStallIsLoggedOnceWithItsFrameAndAgainAtRecovery() {
    GuardedExecutor pool = warmedUp(2);
    hang(pool, 2);
    pass(pool, ofSeconds(11));
    await().until(() -> fixture.log.size() == 1);
    pass(pool, ofSeconds(49));
    fixture.release();
    settle(pool);
    pass(pool, ofSeconds(1));
    await().until(() -> fixture.log.size() == 2);

    assertThat(fixture.log.get(0))
        .contains(
            "Pool 'pool' is stalling, with 2 of 2 threads busy",
            "at io.github.executorguard.PoolFixture.hold(",
            "called from io.github.executorguard.StuckTaskTests.callPartner(");
    assertThat(fixture.log.get(1)).contains("Pool 'pool' has recovered");
  }

  @Test
  void aMethodThatIsAlwaysSlowIsNotStuck() {
    GuardedExecutor pool = warmedUp(2);
    pool.submitCompletable(
            "StuckTaskTests.callPartner",
            () -> {
              fixture.clock.advance(ofSeconds(60));
              return "done";
            })
        .join();
    hang(pool, 1);
    pass(pool, ofSeconds(70));
    assertThat(PoolReport.of(pool).diagnosis().summary()).doesNotContain("stuck");
    pass(pool, Duration.ofMinutes(10));
    assertThat(PoolReport.of(pool).diagnosis().summary()).contains("One task is stuck");
  }

  @Test
  void aKeyThatWaitsBehindAnotherKeysStuckTaskIsNotBlamed() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 10).fair(true));
    pool.forKey("hung").submit(this::callPartner);
    await().until(() -> RunningTask.longestOf(pool).size() == 1);
    for (int i = 0; i < 5; i++) {
      pool.forKey("waiting").execute(() -> {});
    }
    pass(pool, ofSeconds(40));

    assertThat(PoolReport.of(pool).diagnosis().summary())
        .startsWith("Stalled")
        .contains("(key 'hung')")
        .doesNotContain("'waiting'");
  }

  @Test
  void aLoopIsNoAlarmUntilATaskWaitsBehindIt() {
    GuardedExecutor pool = warmedUp(1);
    CompletableFuture<Void> stop = new CompletableFuture<>();
    pool.execute(
        new SchedulingAwareRunnable() {
          @Override
          public void run() {
            stop.join();
          }

          @Override
          public boolean isLongLived() {
            return true;
          }
        });
    try {
      await().until(() -> stop.getNumberOfDependents() == 1);
      pass(pool, Duration.ofMinutes(20));
      assertThat(PoolReport.of(pool).diagnosis().state()).isEqualTo(Diagnosis.State.HEALTHY);
      assertThat(oldestAge()).isZero();

      pool.execute(() -> {});
      pass(pool, ofSeconds(20));
      assertThat(PoolReport.of(pool).diagnosis().state()).isEqualTo(Diagnosis.State.STALLED);
    } finally {
      stop.complete(null);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLongestRunningTasksAreListedWithTheirKeysAndFrames(boolean virtual) {

    GuardedExecutor pool = fixture.timed(sized(15, 15, 0).virtualThreads(virtual));
    pool.forKey("acme").submit(() -> descend(100));
    await().until(() -> pool.getActiveCount() == 1);
    fixture.pass(ofSeconds(3));
    hang(pool, 14);

    List<RunningTask> running = RunningTask.longestOf(pool);
    assertThat(running).hasSize(10);
    assertThat(running.get(0))
        .extracting(RunningTask::key, RunningTask::thread, RunningTask::runningMillis)
        .containsExactly("acme", "pool-1", 3_000L);
    assertThat(running.get(0).stack()).hasSize(32).last().asString().contains("descend");
  }

  private String descend(int frames) throws InterruptedException {
    return frames == 0 ? fixture.hold() : descend(frames - 1);
  }

  @Test
  void aPoolsFirstTaskIsStuckWhenItRunsFarPastTheTimeout() {
    GuardedExecutor pool =
        fixture.timed(sized(2, 2, 10).timeout(ofSeconds(2)).interruptOnTimeout(false));
    hang(pool, 1);
    pass(pool, ofSeconds(11));
    assertThat(PoolReport.of(pool).diagnosis().summary()).contains("One task is stuck");
  }
}
