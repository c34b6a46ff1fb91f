package io.github.executorguard;

import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;

class ContextTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  @AfterEach
  void forget() {
    MDC.clear();
    SecurityContextHolder.clearContext();
    LocaleContextHolder.resetLocaleContext();
  }

  private static void become(String user) {
    MDC.put("user", user);
    SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(user, ""));
  }

  private static String identity() {
    Authentication user = SecurityContextHolder.getContext().getAuthentication();
    return MDC.get("user") + "/" + (user == null ? null : user.getName());
  }

  @ParameterizedTest
  @CsvSource({"true, ada/ada", "false, null/null"})
  void contextFollowsATaskOnlyIfAsked(boolean propagate, String expected) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5).propagateContext(propagate));
    become("ada");

    assertThat(pool.submitCompletable(ContextTests::identity).join()).isEqualTo(expected);
  }

  @Test
  void aCallCarriesACopyThatTheTaskCannotChangeForTheCaller() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5));
    become("ada");
    LocaleContextHolder.setLocale(Locale.KOREA);

    String inside =
        pool.call(
            "task",
            () -> {
              String seen = identity() + " " + LocaleContextHolder.getLocale();
              become("eve");
              return seen;
            });

    assertThat(inside).isEqualTo("ada/ada ko_KR");
    assertThat(identity()).isEqualTo("ada/ada");
    assertThat(pool.submitCompletable(LocaleContextHolder::getLocaleContext).join()).isNull();
  }

  @ParameterizedTest
  @EnumSource
  void anIdentityThatATaskLeavesBehindDoesNotReachTheNext(SubmitMethod way) {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5));
    fixture.fill(pool, 1).get(0).thenRun(() -> become("callback"));
    CompletableFuture<String> afterCallback = pool.submitCompletable(ContextTests::identity);
    way.submit(pool, () -> become("eve"));
    CompletableFuture<String> afterTask = pool.submitCompletable(ContextTests::identity);
    fixture.release();

    assertThat(List.of(afterCallback.join(), afterTask.join())).containsOnly("null/null");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void callerRunsLeavesTheCallersContextAsItWas(boolean propagate) {
    GuardedExecutor pool =
        fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS).propagateContext(propagate));
    fixture.fill(pool, 1);
    become("ada");

    pool.execute(() -> become("eve"));
    assertThat(identity()).isEqualTo("ada/ada");
    pool.execute(this::forget);
    assertThat(identity()).isEqualTo("ada/ada");
  }

  @Test
  void theTraceFollowsATaskAndIsGoneAfterIt() {
    try (brave.Tracing tracing = brave.Tracing.newBuilder().build()) {
      Tracer tracer =
          new BraveTracer(
              tracing.tracer(), new BraveCurrentTraceContext(tracing.currentTraceContext()));
      ObservationRegistry observations = ObservationRegistry.create();
      observations
          .observationConfig()
          .observationHandler(new DefaultTracingObservationHandler(tracer));
      GuardedExecutor pool =
          fixture.pool(sized(1, 1, 0).propagateContext(true).rejection(Rejection.CALLER_RUNS));
      Callable<String> trace =
          () -> tracer.currentSpan() == null ? "none" : tracer.currentSpan().context().traceId();

      Observation.createNotStarted("request", observations)
          .observe(
              () -> {
                String id = tracer.currentSpan().context().traceId();
                assertThat(pool.submitCompletable(trace).join()).isEqualTo(id);
                fixture.fill(pool, 1);
                assertThat(pool.submitCompletable(trace).join()).isEqualTo(id);
                assertThat(tracer.currentSpan().context().traceId()).isEqualTo(id);
              });
      fixture.release();
      settle(pool);

      pool.reconfigure(settings -> settings.propagateContext(false));
      assertThat(pool.submitCompletable(trace).join()).isEqualTo("none");
    }
  }

  @Test
  @Tag("slow")
  void aWorkerInheritsNothingFromTheCallerThatStartedIt() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5).timeout(Duration.ofHours(1)));
    InheritableThreadLocal<String> tenant = new InheritableThreadLocal<>();
    WeakReference<ClassLoader> loader = submitFromAThrowAwayLoader(pool, tenant);

    await()
        .pollInterval(ofMillis(50))
        .until(
            () -> {
              System.gc();
              return loader.get() == null;
            });
    assertThat(pool.submit(tenant::get).get()).isNull();
    assertThat(pool.submit(() -> Thread.currentThread().isDaemon()).get()).isFalse();
  }

  private static WeakReference<ClassLoader> submitFromAThrowAwayLoader(
      Executor pool, ThreadLocal<String> tenant) throws Exception {
    URL[] classes = {Submitter.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(classes, null)) {
      Runnable submitter =
          (Runnable)
              loader
                  .loadClass(Submitter.class.getName())
                  .getConstructor(Executor.class)
                  .newInstance(pool);
      Thread caller =
          new Thread(
              () -> {
                tenant.set("acme");
                submitter.run();
              });
      caller.setContextClassLoader(loader);
      caller.setDaemon(true);
      caller.start();
      caller.join();
      return new WeakReference<>(loader);
    }
  }

  /** Loaded a second time, so that the throw-away loader has a frame on the submitting stack. */
  public record Submitter(Executor pool) implements Runnable {
    @Override
    public void run() {
      pool.execute(() -> {});
    }
  }

  @Test
  void aTasksLocaleDoesNotReachTheNext() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10));
    pool.submit(() -> LocaleContextHolder.setLocale(Locale.KOREA)).get();

    assertThat(pool.submit(LocaleContextHolder::getLocaleContext).get()).isNull();
  }
}
