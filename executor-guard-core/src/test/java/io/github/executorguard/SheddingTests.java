package io.github.executorguard;

import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.internal.dispatch.Simulation;
import io.github.executorguard.internal.dispatch.Simulation.Result;
import io.github.executorguard.internal.dispatch.Simulation.Spread;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A FIFO pool with a timeout. Simulated ones have ten threads and a 500 ms timeout. */
class SheddingTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private static Simulation warmedUp(int queue, Spread spread) {
    return new Simulation(sized(10, 10, queue).timeout(ofMillis(500)).build(), spread, 42)
        .then(1_000, 400, 20, 0);
  }

  @ParameterizedTest
  @CsvSource({
    "bursts, 1000, 100, 20, 200",
    "overload, 1000, 1000, 20, 0",
    "mild overload, 1000, 550, 20, 0",
    "slowdown, 100, 400, 200, 0",
    "a full queue that is a little too long, 18, 100, 200, 0"
  })
  void answersNearlyAllThatCanBeAnsweredAndKeepsTheOrder(
      String shape, int queue, int perSecond, int taskMillis, int burst) {
    for (Spread spread : Spread.values()) {
      Result result = warmedUp(queue, spread).then(20_000, perSecond, taskMillis, burst).run();
      assertThat(result.share()).as("%s, %s", shape, spread).isGreaterThan(0.94);
      assertThat(result.outOfOrder()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({"400, 0", "490, 0", "100, 230"})
  void aPoolThatAnswersInTimeShedsNothing(int perSecond, int burst) {
    Simulation simulation = warmedUp(1_000, Spread.FIXED).then(20_000, perSecond, 20, burst);
    assertThat(simulation.run().share()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnlikelyTaskIsShedOnlyAfterATimeoutAndWhileABetterOneWaits(boolean betterWaits) {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 10).timeout(ofSeconds(100)));
    pool.submit(fixture::holdUninterruptibly);
    await().until(() -> pool.getActiveCount() == 1);
    pool.submit(() -> "expires");
    fixture.pass(ofSeconds(50));
    CompletableFuture<String> unlikely = pool.submitCompletable(() -> "ran");
    CompletableFuture<String> stage = CompletableFuture.supplyAsync(() -> "ran", pool);
    fixture.pass(ofSeconds(50));
    CompletableFuture<String> last = betterWaits ? pool.submitCompletable(() -> "ran") : unlikely;
    fixture.release();

    assertThat(List.of(stage.join(), last.join())).containsOnly("ran");
    assertThat(fixture.tasks("dropped", "shed")).isEqualTo(betterWaits ? 1 : 0);
    if (betterWaits) {
      assertThat(reasonOf(unlikely)).isEqualTo(Reason.SHED);
    }
  }

  @Test
  void quickTasksBehindASlowOneAllRun() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 10).timeout(ofSeconds(100)));
    fixture.fill(pool, 1);
    CompletableFuture<String> old = pool.submitCompletable(() -> "ran");
    fixture.pass(ofSeconds(90));
    CompletableFuture<String> fresh = pool.submitCompletable(() -> "ran");
    fixture.release();
    assertThat(List.of(old.join(), fresh.join())).containsOnly("ran");
  }
}
