package io.github.executorguard;

import static io.github.executorguard.PoolFixture.elsewhere;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.Rejection;
import io.micrometer.context.ContextRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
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
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.format.datetime.standard.DateTimeContext;
import org.springframework.format.datetime.standard.DateTimeContextHolder;
import org.springframework.messaging.simp.SimpAttributes;
import org.springframework.messaging.simp.SimpAttributesContextHolder;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ListeningSecurityContextHolderStrategy;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.core.context.TransientSecurityContext;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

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
          .observe(() -> {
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
        .until(() -> {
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
          new Thread(() -> {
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

  @Test
  void stagesRunInTheContextOfTheirTaskWhetherItReturnsOrIsLost() {
    GuardedExecutor pool = fixture.timed(sized(1, 1, 5).propagateContext(true).timeout(ofHours(1)));
    pool.stop();
    become("ada");
    CompletableFuture<String> lost =
        pool.submitCompletable(() -> "never").exceptionally(failure -> identity());
    fixture.pass(ofHours(1));
    become("bob");
    CompletableFuture<String> returned =
        pool.submitCompletable(() -> "done").thenApply(done -> identity());
    forget();

    pool.start();
    settle(pool);

    assertThat(List.of(lost.join(), returned.join())).containsExactly("ada/ada", "bob/bob");
  }

  @Test
  void stagesRunInsideTheDecorator() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5));
    pool.setTaskDecorator(task ->
        () -> {
          try (var _ = MDC.putCloseable("user", "decorated")) {
            task.run();
          }
        });
    pool.stop();
    CompletableFuture<String> stage =
        pool.submitCompletable(() -> "done").thenApply(done -> MDC.get("user"));

    pool.start();
    settle(pool);

    assertThat(stage).isCompletedWithValue("decorated");
  }

  private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

  private static List<Object> everythingOnThisThread() {
    Thread thread = Thread.currentThread();
    return Arrays.asList(
        thread.getName(),
        thread.getPriority(),
        thread.getContextClassLoader(),
        thread.getUncaughtExceptionHandler(),
        RequestContextHolder.getRequestAttributes(),
        DateTimeContextHolder.getDateTimeContext(),
        SimpAttributesContextHolder.getAttributes(),
        TENANT.get());
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private static void changeEverythingOnThisThread() {
    Thread thread = Thread.currentThread();
    thread.setName("renamed");
    thread.setPriority(Thread.MIN_PRIORITY);
    thread.setContextClassLoader(new ClassLoader() {});
    thread.setUncaughtExceptionHandler((dying, failure) -> {});
    RequestContextHolder.setRequestAttributes(
        (RequestAttributes)
            Proxy.newProxyInstance(
                ContextTests.class.getClassLoader(),
                new Class<?>[] {RequestAttributes.class},
                (proxy, method, arguments) -> "a request"));
    DateTimeContextHolder.setDateTimeContext(new DateTimeContext());
    SimpAttributesContextHolder.setAttributes(new SimpAttributes("session", new HashMap<>()));
    TENANT.set("left behind");
  }

  @Test
  void allElseThatATaskLeavesOnAWorkerOrACallerIsUndone() throws Exception {
    ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
    try {
      GuardedExecutor pool = fixture.pool(sized(1, 1, 0).rejection(Rejection.CALLER_RUNS));
      List<Object> worker = pool.submit(ContextTests::everythingOnThisThread).get();
      pool.submit(ContextTests::changeEverythingOnThisThread).get();
      assertThat(pool.submit(ContextTests::everythingOnThisThread).get()).isEqualTo(worker);

      fixture.fill(pool, 1);
      TENANT.set("own");
      List<Object> caller = everythingOnThisThread();
      pool.execute(ContextTests::changeEverythingOnThisThread);
      assertThat(everythingOnThisThread()).isEqualTo(caller);
    } finally {
      TENANT.remove();
      ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
    }
  }

  @Test
  void theClassLoaderAndTimeZoneAreCarried() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5).propagateContext(true));
    ClassLoader loader = new ClassLoader(getClass().getClassLoader()) {};
    Future<List<Object>> seen =
        elsewhere(() -> {
          Thread.currentThread().setContextClassLoader(loader);
          DateTimeContextHolder.setDateTimeContext(new DateTimeContext());
          DateTimeContextHolder.getDateTimeContext().setTimeZone(ZoneOffset.ofHours(9));
          return pool.submit(() ->
                  List.<Object>of(
                      Thread.currentThread().getContextClassLoader(),
                      DateTimeContextHolder.getDateTimeContext().getTimeZone()))
              .get();
        });

    assertThat(seen.get()).containsExactly(loader, ZoneOffset.ofHours(9));
  }

  @Test
  void aGlobalSecurityContextIsNeverClearedEvenBehindAListeningStrategy() throws Exception {
    SecurityContextHolderStrategy original = SecurityContextHolder.getContextHolderStrategy();
    SecurityContextHolder.setStrategyName(SecurityContextHolder.MODE_GLOBAL);
    SecurityContextHolder.setContextHolderStrategy(
        new ListeningSecurityContextHolderStrategy(
            SecurityContextHolder.getContextHolderStrategy(), event -> {}));
    try {
      GuardedExecutor pool = fixture.pool(sized(1, 1, 5).propagateContext(true));
      become("ada");
      pool.submit(() -> {}).get();
      settle(pool);

      assertThat(identity()).isEqualTo("ada/ada");
    } finally {
      SecurityContextHolder.clearContext();
      SecurityContextHolder.setContextHolderStrategy(original);
    }
  }

  @Test
  void aSecurityStrategyThatIsABeanIsCarriedAndCleared() throws Exception {
    SecurityContextHolderStrategy original = SecurityContextHolder.getContextHolderStrategy();
    SecurityContextHolder.setStrategyName(SecurityContextHolder.MODE_THREADLOCAL);
    SecurityContextHolderStrategy bean = SecurityContextHolder.getContextHolderStrategy();
    SecurityContextHolder.setStrategyName(SecurityContextHolder.MODE_INHERITABLETHREADLOCAL);
    try (GenericApplicationContext context = new GenericApplicationContext()) {
      context.registerBean(
          GuardedExecutor.class, () -> new GuardedExecutor(sized(1, 1, 5).build()));
      context.registerBean(SecurityContextHolderStrategy.class, () -> bean);
      context.refresh();
      GuardedExecutor pool = context.getBean(GuardedExecutor.class);
      Authentication ada = new TestingAuthenticationToken("ada", "");
      bean.getContext().setAuthentication(ada);

      assertThat(pool.call("task", () -> bean.getContext().getAuthentication())).isSameAs(ada);
      assertThat(pool.submit(() -> bean.getContext().getAuthentication()).get()).isNull();
    } finally {
      SecurityContextHolder.setContextHolderStrategy(original);
    }
  }

  @Test
  void aWorkerNeverWritesToAContextThatItSharesWithItsCaller() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 5).propagateContext(true));
    SecurityContextHolder.setContext(
        new TransientSecurityContext(new TestingAuthenticationToken("admin", "")));
    pool.stop();
    pool.execute(() -> {});

    SecurityContextHolder.getContext().setAuthentication(null);
    pool.start();
    settle(pool);

    assertThat(SecurityContextHolder.getContext().getAuthentication()).isNull();
  }
}
