package io.github.executorguard;

import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LossLogTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private GuardedExecutor pool;

  @BeforeEach
  void createPool() {
    pool = fixture.bare(sized(1, 1, 1).rejection(Rejection.DROP));
    fixture.fill(pool, 1);
  }

  /** Fills the queue, drops this many tasks, and makes room again. */
  private void drop(int tasks) {
    Future<?> queued = pool.submit(() -> {});
    for (int i = 0; i < tasks; i++) {
      pool.execute(() -> {});
    }
    pool.engine.lossLog().check(Runnable::run);
    queued.cancel(false);
  }

  /** The task that holds the thread becomes stuck as time passes, which the pool logs too. */
  private List<String> lines() {
    return fixture.log.stream().filter(line -> !line.contains("stuck")).toList();
  }

  private void pass(Duration time) {
    fixture.pass(time);
    pool.engine.lossLog().check(Runnable::run);
  }

  @Test
  void eachEpisodeLogsItsStartAndItsTotal() {
    for (int episode = 1; episode <= 2; episode++) {
      drop(100_000);
      fixture.clock.advance(ofSeconds(5));
      int count = 2 * episode;
      await().until(() -> lines().size() == count);

      assertThat(lines().get(count - 2)).contains("Pool 'pool' lost a task (full)", "LossLogTests");
      assertThat(lines().get(count - 1))
          .isEqualTo("Pool 'pool' has recovered after 100000 dropped (full) in 1 s.");
    }
    assertThat(fixture.tasks("dropped", "full")).isEqualTo(200_000);
  }

  @Test
  void aTrickleOfLossesBecomesOneEpisodeWithSummaries() {
    for (int i = 0; i < 100; i++) {
      drop(1);
      pass(ofSeconds(3));
    }
    assertThat(lines())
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

    assertThat(lines()).hasSize(1);
  }

  @Test
  void aPoolWhoseThreadsAreHeldByAbandonedTasksHasNotRecovered() {
    pool = fixture.bare(sized(1, 1, 5).timeout(ofSeconds(1)));
    pool.execute(fixture::holdUninterruptibly);
    await().until(() -> !pool.engine.dispatcher().running().sample().isEmpty());
    pass(ofSeconds(2));
    await().until(() -> lines().stream().anyMatch(line -> line.contains("ran for 1000 ms")));

    pass(ofSeconds(5));
    assertThat(lines()).noneMatch(line -> line.contains("recovered after"));

    fixture.release();
    await().until(() -> lines().stream().anyMatch(line -> line.contains("recovered after")));
  }
}
