package io.github.executorguard.integrations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolRejectedException;
import io.opentelemetry.api.baggage.Baggage;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * OpenTelemetry's Java agent carries each caller's context to its own task, with nothing
 * configured.
 */
@Tag("agent")
class AgentTests {
  private static String user() {
    return String.valueOf(Baggage.current().getEntryValue("user"));
  }

  private static <T> T as(String user, Callable<T> action) throws Exception {
    try (var _ = Baggage.builder().put("user", user).build().makeCurrent()) {
      return action.call();
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachTaskHasItsOwnCallersContextAndNoOther(Maker maker) throws Exception {
    ThreadPoolTaskExecutor pool = maker.pool();
    for (String user : List.of("ada", "bob", "cy")) {
      CompletableFuture<String> executed = new CompletableFuture<>();
      List<Future<String>> seen =
          as(
              user,
              () -> {
                pool.execute(() -> executed.complete(user()));
                return List.of(
                    executed,
                    pool.submit(AgentTests::user),
                    pool.submitCompletable(AgentTests::user),
                    pool.getThreadPoolExecutor().submit(AgentTests::user),
                    CompletableFuture.supplyAsync(AgentTests::user, pool));
              });
      assertThat(seen).map(Future::get).containsOnly(user);
    }
    assertThat(pool.submit(AgentTests::user).get()).isEqualTo("null");
  }

  @ParameterizedTest
  @EnumSource
  void stagesHaveTheContextOfTheirTask(Maker maker) throws Exception {
    ThreadPoolTaskExecutor pool = maker.pool();
    CompletableFuture<String> gate = new CompletableFuture<>();
    CompletableFuture<String> stage =
        as("ada", () -> pool.submitCompletable(() -> gate.get())).thenApply(done -> user());

    gate.complete("open");

    await().forever().until(stage::isDone);
    assertThat(stage).isCompletedWithValue("ada");
  }

  @Test
  void aCallHasItsCallersContextAndABatchOrAListenerHasNobodys() throws Exception {
    GuardedExecutor pool = (GuardedExecutor) Maker.GUARDED.pool();
    List<String> seen = new CopyOnWriteArrayList<>();
    pool.addLossListener(lost -> seen.add(user()));

    assertThat(as("ada", () -> pool.call("call", AgentTests::user))).isEqualTo("ada");
    as("bob", () -> pool.batching(2, items -> seen.add(user())).add("item").get());
    pool.shutdown();
    assertThatThrownBy(() -> as("cy", () -> pool.submit(() -> {})))
        .isInstanceOf(PoolRejectedException.class);

    await().forever().untilAsserted(() -> assertThat(seen).containsExactly("null", "null"));
  }
}
