package io.github.executorguard.guarded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.PoolTimeoutException;
import io.micrometer.core.instrument.MockClock;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The pool has one thread and no queue. */
class AsynchronousMethodTests {
  @Guarded("one")
  static class Partner {
    public CompletionStage<String> stage(Supplier<CompletionStage<String>> work) {
      return work.get();
    }

    public Mono<String> mono(Supplier<Mono<String>> work) {
      return work.get();
    }

    public ResponseEntity<?> undeclaredBody() {
      return ResponseEntity.ok(Stream.of("lazy"));
    }

    public CompletableFuture<Object> undeclaredValue() {
      return CompletableFuture.completedFuture(Stream.of("lazy"));
    }

    public CompletableFuture<StreamingResponseBody> body() {
      return CompletableFuture.completedFuture(
          out -> out.write(Thread.currentThread().getName().getBytes(UTF_8)));
    }

    public Object undeclared() {
      return Mono.just("lazy");
    }
  }

  enum Style {
    STAGE,
    MONO
  }

  private static final Duration TIMEOUT = Duration.ofMillis(50);

  private final AtomicLong nanos = new AtomicLong();
  private final GuardedExecutor pool =
      new GuardedExecutor(
          PoolProfile.builder("one").coreSize(1).queueCapacity(0).build(),
          new MockClock() {
            @Override
            public long monotonicTime() {
              return nanos.get();
            }
          });
  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();
  private final CompletableFuture<String> work = new CompletableFuture<>();
  private final Partner partner;

  AsynchronousMethodTests() {
    context.register(AopAutoConfiguration.class, GuardedAutoConfiguration.class, Partner.class);
    context.registerBean("one", GuardedExecutor.class, () -> pool);
    context.refresh();
    partner = context.getBean(Partner.class);
  }

  @AfterEach
  void close() {
    work.complete("unused");
    context.close();
  }

  private CompletableFuture<String> call(Style style, Supplier<CompletableFuture<String>> body) {
    return style == Style.STAGE
        ? partner.stage(body::get).toCompletableFuture()
        : partner.mono(() -> Mono.fromFuture(body.get())).toFuture();
  }

  private CompletableFuture<String> start(Style style) {
    CompletableFuture<String> result = call(style, () -> work);
    await().forever().until(() -> work.getNumberOfDependents() > 0);
    return result;
  }

  private void assertTimesOut(CompletableFuture<String> result) {
    nanos.addAndGet(TIMEOUT.toNanos());
    assertThatThrownBy(result::get).hasCauseInstanceOf(PoolTimeoutException.class);
  }

  @ParameterizedTest
  @EnumSource
  void theWorkKeepsItsPlaceUntilItEndsAndHoldsNoCaller(Style style) throws Exception {
    CompletableFuture<String> first = start(style);
    assertThat(pool.snapshot().active()).isOne();
    assertThat(pool.snapshot().heldCallers()).isZero();
    CompletableFuture<String> second = call(style, () -> work);
    assertThatThrownBy(second::get).hasCauseInstanceOf(PoolRejectedException.class);

    work.complete("answer");
    assertThat(first.get()).isEqualTo("answer");
    assertThat(pool.snapshot().count(Outcome.COMPLETED)).isOne();
    assertThat(pool.snapshot().count(Outcome.REJECTED)).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aLateFailureIsCountedAndArrivesAsThrown(Style style) {
    CompletableFuture<String> result = start(style);
    IOException failure = new IOException();
    work.completeExceptionally(failure);
    assertThatThrownBy(result::get).cause().isSameAs(failure);
    assertThat(pool.snapshot().count(Outcome.FAILED)).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aTimeoutCancelsTheWork(Style style) {
    pool.reconfigure(settings -> settings.timeout(TIMEOUT));
    assertTimesOut(start(style));
    await().forever().until(work::isCancelled);
    assertThat(pool.awaitIdle(Duration.ofSeconds(30))).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void cancellingTheResultCancelsTheWork(Style style) {
    start(style).cancel(true);
    await().forever().until(work::isCancelled);
    assertThat(pool.snapshot().count(Outcome.CANCELLED)).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aNestedCallRunsInPlace(Style style) throws Exception {
    work.complete("inner");
    assertThat(call(style, () -> call(style, () -> work)).get()).isEqualTo("inner");
    assertThat(pool.snapshot().submitted()).isOne();
  }

  @Test
  void aMonoIsLazyAndPassesItsContextAlsoToANestedCallOnAnotherThread() {
    Mono<String> inner = partner.mono(() -> Mono.deferContextual(it -> Mono.just(it.get("key"))));
    Mono<String> outer =
        partner
            .mono(() -> inner.subscribeOn(Schedulers.parallel()))
            .contextWrite(it -> it.put("key", "value"));
    assertThat(pool.snapshot().submitted()).isZero();
    assertThat(outer.block()).isEqualTo("value");
    assertThat(outer.subscribeOn(Schedulers.parallel()).block()).isEqualTo("value");
    assertThat(pool.snapshot().submitted()).isEqualTo(2);
    assertThat(partner.mono(Mono::empty).block()).isNull();
  }

  @Test
  void aLazyResultThatWasNotDeclaredIsRefusedAtTheCall() {
    assertThatIllegalStateException()
        .isThrownBy(partner::undeclared)
        .withMessageContainingAll("Partner.undeclared", "Declare its return type");
    assertThatIllegalStateException()
        .isThrownBy(partner::undeclaredBody)
        .withMessageContaining("Partner.undeclaredBody");
    assertThatThrownBy(partner.undeclaredValue()::get)
        .hasMessageContaining("Partner.undeclaredValue");
  }

  @Test
  void aStreamingBodyInAFutureIsWrittenOnThePool() throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    StreamingResponseBody body = partner.body().get();
    assertThat(pool.awaitIdle(Duration.ofSeconds(30))).isTrue();
    body.writeTo(out);
    assertThat(out.toString(UTF_8)).startsWith("one-");
  }

  @ParameterizedTest
  @EnumSource
  void aMethodThatSwallowsItsInterruptStillHasItsWorkCancelled(Style style) {
    pool.reconfigure(settings -> settings.timeout(TIMEOUT));
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<String> result =
        call(
            style,
            () -> {
              started.complete(null);
              while (!Thread.interrupted()) {
                LockSupport.park();
              }
              return work;
            });
    started.join();
    assertTimesOut(result);
    await().forever().until(work::isCancelled);
    assertThat(pool.awaitIdle(Duration.ofSeconds(30))).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void withoutInterruptsWorkThatTimedOutKeepsItsPlace(Style style) {
    pool.reconfigure(settings -> settings.timeout(TIMEOUT).interruptOnTimeout(false));
    assertTimesOut(start(style));
    assertThat(pool.awaitIdle(Duration.ofMillis(100))).isFalse();
    assertThat(work).isNotDone();
  }
}
