package io.github.executorguard.autoconfigure;

import static io.github.executorguard.autoconfigure.Contexts.ONE_POOL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.autoconfigure.Contexts.Threads;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** {@code @Async} on a declared pool, as applications combine it with the rest of Spring. */
class AsyncUseTests {

  @ParameterizedTest
  @CsvSource({"drop, 1", "drop-oldest, 0"})
  void theFutureOfALostCallFailsAtOnceAndOneDropIsCounted(String policy, int lost) {
    ONE_POOL
        .withPropertyValues(
            "executor-guard.pools.usageExecutor.queue-capacity=1",
            "executor-guard.pools.usageExecutor.dropped-counter=lost",
            "executor-guard.pools.usageExecutor.rejection=" + policy)
        .withBean(SimpleMeterRegistry.class, () -> new SimpleMeterRegistry())
        .withBean(Threads.class)
        .run(context -> {
          CompletableFuture<Void> release = new CompletableFuture<>();
          GuardedExecutor pool = context.getBean(GuardedExecutor.class);
          pool.execute(release::join);
          await().forever().until(() -> pool.getActiveCount() == 1);
          Threads bean = context.getBean(Threads.class);
          List<CompletableFuture<String>> calls = List.of(bean.named(), bean.named());
          try {
            assertThatThrownBy(() -> calls.get(lost).getNow("pending"))
                .hasCauseInstanceOf(PoolRejectedException.class);
          } finally {
            release.complete(null);
          }
          assertThat(calls.get(1 - lost).get()).isEqualTo("usageExecutor-1");
          assertThat(context.getBean(MeterRegistry.class).get("lost").meter().measure())
              .singleElement()
              .satisfies(count -> assertThat(count.getValue()).isOne());
        });
  }

  @ParameterizedTest
  @ValueSource(classes = {WithoutEnableAsync.class, WithEnableAsync.class})
  void listenersSchedulesAndInterfacesReachThePool(Class<?> application) {
    ONE_POOL
        .withUserConfiguration(application)
        .withBean(Reactions.class)
        .withBean("locator", Locator.class, ThreadLocator::new)
        .run(context -> {
          CompletableFuture<String> heard = new CompletableFuture<>();
          context.publishEvent(new Question(heard));
          assertThat(
                  List.of(
                      heard.get(),
                      context.getBean(Reactions.class).ticked().get(),
                      context.getBean(Locator.class).locate().get()))
              .containsOnly("usageExecutor-1");
        });
  }

  @EnableScheduling
  static class WithoutEnableAsync {}

  @EnableAsync
  @EnableScheduling
  static class WithEnableAsync {}

  record Question(CompletableFuture<String> answer) {}

  static class Reactions {
    private final CompletableFuture<String> ticked = new CompletableFuture<>();

    CompletableFuture<String> ticked() {
      return ticked;
    }

    @Async("usageExecutor")
    @EventListener
    void on(Question question) {
      question.answer().complete(Thread.currentThread().getName());
    }

    @Async("usageExecutor")
    @Scheduled(initialDelay = 0)
    void tick() {
      ticked.complete(Thread.currentThread().getName());
    }
  }

  interface Locator {
    @Async("usageExecutor")
    CompletableFuture<String> locate();
  }

  static class ThreadLocator implements Locator {
    @Override
    public CompletableFuture<String> locate() {
      return CompletableFuture.completedFuture(Thread.currentThread().getName());
    }
  }
}
