package io.github.executorguard.integrations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

/** Micrometer Tracing's trace and Spring Security's user, in a task and in the stages after it. */
class ContextTests {
  private final brave.Tracing tracing = brave.Tracing.newBuilder().build();
  private final Tracer tracer =
      new BraveTracer(
          tracing.tracer(), new BraveCurrentTraceContext(tracing.currentTraceContext()));
  private final ObservationRegistry observations = ObservationRegistry.create();

  @BeforeEach
  void observe() {
    observations
        .observationConfig()
        .observationHandler(new DefaultTracingObservationHandler(tracer));
  }

  @AfterEach
  void clear() {
    SecurityContextHolder.clearContext();
    tracing.close();
  }

  private String context() {
    var span = tracer.currentSpan();
    var user = SecurityContextHolder.getContext().getAuthentication();
    return (span == null ? "no trace" : span.context().traceId())
        + ", "
        + (user == null ? "no user" : user.getName());
  }

  private void assertCarriedThroughStages(ThreadPoolTaskExecutor pool) {
    CompletableFuture<String> gate = new CompletableFuture<>();
    List<CompletableFuture<String>> seen = new ArrayList<>();
    SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ada", ""));
    String callers =
        Observation.createNotStarted("request", observations)
            .observe(() -> {
              CompletableFuture<String> task =
                  pool.submitCompletable(() -> gate.join() + context());
              seen.addAll(
                  List.of(
                      task,
                      task.thenApply(done -> context()),
                      task.thenApplyAsync(done -> context(), pool)));
              return context();
            });
    SecurityContextHolder.clearContext();

    gate.complete("");

    await().forever().until(() -> seen.stream().allMatch(Future::isDone));
    assertThat(callers).matches("\\p{XDigit}+, ada");
    assertThat(seen).map(CompletableFuture::join).containsOnly(callers);
    if (pool instanceof GuardedExecutor) {
      assertThat(pool.submitCompletable(this::context).join()).isEqualTo("no trace, no user");
    }
  }

  @ParameterizedTest
  @EnumSource
  void springsDecoratorCarriesThem(Maker maker) {
    ThreadPoolTaskExecutor pool = maker.pool();
    pool.setTaskDecorator(new ContextPropagatingTaskDecorator());

    assertCarriedThroughStages(pool);
  }

  @Test
  void soDoesPropagateContext() {
    assertCarriedThroughStages(
        new GuardedExecutor(
            PoolProfile.builder("work").coreSize(1).propagateContext(true).build()));
  }

  @Test
  void scopesThatATaskLeavesOpenAreClosed() {
    GuardedExecutor pool = new GuardedExecutor(PoolProfile.builder("work").coreSize(1).build());

    pool.execute(() ->
        Stream.of("outer", "inner")
            .forEach(name -> Observation.start(name, observations).openScope()));

    assertThat(pool.submitCompletable(this::context).join()).isEqualTo("no trace, no user");
  }
}
