package io.github.executorguard;

import static io.github.executorguard.Rig.sized;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StormLogTest {
  @RegisterExtension final Rig rig = new Rig();

  private GuardedExecutor pool;

  @BeforeEach
  void createPool() {
    pool = rig.bare(sized(1, 1, 1).rejection(Rejection.DROP));
    rig.fill(pool, 1);
  }

  /** Fills the queue, drops this many tasks, and makes room again. */
  private void drop(int tasks) {
    Future<?> queued = pool.submit(() -> {});
    for (int i = 0; i < tasks; i++) {
      pool.execute(() -> {});
    }
    pool.engine.stormLog.check();
    queued.cancel(false);
  }

  private void pass(Duration time) {
    rig.pass(time);
    pool.engine.stormLog.check();
  }

  @Test
  void eachStormLogsItsStartAndItsTotal() {
    for (int storm = 1; storm <= 2; storm++) {
      drop(100_000);
      rig.clock.advance(ofSeconds(5));
      int lines = 2 * storm;
      await().until(() -> rig.log.size() == lines);

      assertThat(rig.log.get(lines - 2)).contains("Pool 'pool' lost a task (full)", "StormLogTest");
      assertThat(rig.log.get(lines - 1))
          .isEqualTo("Pool 'pool' has recovered after 100000 dropped (full) in 1 s.");
    }
    assertThat(rig.tasks("dropped", "full")).isEqualTo(200_000);
  }

  @Test
  void aTrickleOfLossesBecomesOneStormWithSummaries() {
    for (int i = 0; i < 100; i++) {
      drop(1);
      pass(ofSeconds(3));
    }
    assertThat(rig.log)
        .hasSizeLessThan(16)
        .last()
        .asString()
        .startsWith("Pool 'pool' is still losing tasks");
  }

  @Test
  void aPoolThatIsStillFullHasNotRecovered() {
    pool.execute(() -> {});
    pool.execute(() -> {});
    pass(ofSeconds(20));

    assertThat(rig.log).hasSize(1);
  }
}
