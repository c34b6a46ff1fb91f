package io.github.executorguard.durable;

import static io.github.executorguard.durable.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.PoolReport;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BravePropagator;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.propagation.Propagator;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.core.task.TaskDecorator;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Retry settings, delays, attempts without a transaction, and the other choices of a user. */
class OptionTests {
  @RegisterExtension final Cluster cluster = new Cluster();

  static class Jobs {
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private volatile Runnable script = () -> {};

    @Durable(value = "billing", name = "twice", maxAttempts = "${tries:2}")
    public void twice(String text) {
      throw new IllegalStateException(text);
    }

    @Durable(value = "billing", name = "patient", retryDelay = "2h")
    public void patient(String text) {
      throw new IllegalStateException(text);
    }

    @Durable(value = "billing", name = "later", delay = "1h")
    public void later(String text) {
      seen.add(text);
    }

    @Durable(value = "billing", name = "outside")
    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    public void outside(String text) {
      seen.add(text);
      script.run();
    }

    public void then(Runnable script) {
      this.script = script;
    }

    public List<String> seen() {
      return seen;
    }
  }

  @Test
  void aMethodHasItsOwnRetrySettings() {
    Instance app = cluster.instance().start(Jobs.class);
    app.bean(Jobs.class).twice("no");
    app.bean(Jobs.class).patient("no");

    String farOff =
        "task_name = 'patient' and execution_time > " + Cluster.now() + " + interval '115' minute";
    eventually().until(() -> app.dead().count("billing") == 1 && cluster.rows(farOff) == 1);
    assertThat(app.dead().list("billing", 1).get(0).attempts()).isEqualTo(2);
  }

  static class Configured {
    @Durable(
        value = "billing",
        name = "a",
        maxAttempts = "${a:1}",
        retryDelay = "${r:1s}",
        delay = "${d:0s}")
    public void run(String text) {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"a=0", "a=many", "r=0s", "r=5", "d=-1s", "d=soon", "d=9999999d"})
  void aBadAttributeStopsTheStart(String property) {
    Instance app = cluster.instance();
    TestPropertyValues.of(property).applyTo(app.context);

    assertThatThrownBy(() -> app.start(Configured.class))
        .hasMessageContaining("has a bad maxAttempts, retryDelay or delay");
  }

  @Test
  void aDelayedCallWaitsAndIsNotYetOld() {
    Instance app = cluster.instance().start(Jobs.class);
    app.bean(Jobs.class).later("later");
    app.bean(Jobs.class).outside("now");

    eventually()
        .until(() ->
            app.bean(Jobs.class).seen().size() == 1
                && cluster.rows() == 1
                && app.meter("oldest.age") == 0
                && app.meter("backlog") == 1);
    assertThat(app.bean(Jobs.class).seen()).containsExactly("now");
    assertThat(cluster.rows("execution_time > " + Cluster.now() + " + interval '55' minute"))
        .isOne();
  }

  @Test
  void attemptsWithoutATransactionHoldNoConnection() {
    Instance app =
        cluster
            .instance("pools.billing.core-size=6")
            .with(one -> one.connections.setMaximumPoolSize(2))
            .start(Jobs.class);
    Jobs jobs = app.bean(Jobs.class);
    Semaphore finish = new Semaphore(0);
    jobs.then(finish::acquireUninterruptibly);
    try {
      Stream.of(Billing.accounts(6)).forEach(jobs::outside);
      eventually().until(() -> jobs.seen().size() == 6);
      assertThat(cluster.rows("picked")).isEqualTo(6);
    } finally {
      finish.release(6);
    }

    cluster.awaitEmpty();
    assertThat(jobs.seen()).containsExactlyInAnyOrder(Billing.accounts(6));
  }

  @Test
  void anInstanceCanOnlyStore() {
    Instance storing = cluster.start("durable.run=false");
    storing.billing().charge("ada");
    eventually().until(() -> storing.meter("backlog") == 1);
    assertThat(cluster.rows("version = 1")).isOne();

    cluster.start();
    cluster.awaitEmpty();
    assertThat(storing.billing().attempts()).isEmpty();
  }

  @Test
  void workStartsWhenTheApplicationIsReady() {
    Instance app = cluster.instance();
    app.context
        .getBeanFactory()
        .registerSingleton("springApplicationArguments", new DefaultApplicationArguments());
    app.start(Billing.class).billing().charge("ada");
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("durable-poller-billing"));

    AvailabilityChangeEvent.publish(app.context, ReadinessState.ACCEPTING_TRAFFIC);
    cluster.awaitEmpty();
  }

  @Test
  void aLargeArgumentArrivesWhole() {
    Instance app = cluster.instance().start(Jobs.class);
    String text = "청구😀".repeat(10_000);
    app.bean(Jobs.class).outside(text);

    cluster.awaitEmpty();
    assertThat(app.bean(Jobs.class).seen()).containsExactly(text);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theTraceAndMdcAreStoredIfAskedForAndTheUserNever(boolean propagate) {
    try (brave.Tracing brave = brave()) {
      Tracer tracer =
          new BraveTracer(
              brave.tracer(), new BraveCurrentTraceContext(brave.currentTraceContext()));
      Instance app = cluster.instance("pools.billing.propagate-context=" + propagate);
      app.context.registerBean(Tracer.class, () -> tracer);
      app.context.registerBean(Propagator.class, () -> new BravePropagator(brave));
      app.start(Billing.class).context.stop();
      List<String> seen = new CopyOnWriteArrayList<>();
      app.billing()
          .then(account -> {
            Span span = tracer.currentSpan();
            seen.add(span == null ? null : span.context().traceId());
            seen.add(MDC.get("request"));
          });
      Span caller = tracer.nextSpan().start();
      Tracer.SpanInScope scope = tracer.withSpan(caller);
      try (scope) {
        MDC.put("request", "r-1");
        SecurityContextHolder.getContext()
            .setAuthentication(new TestingAuthenticationToken("mallory", "secret"));
        app.billing().charge("ada");
      } finally {
        MDC.clear();
        SecurityContextHolder.clearContext();
      }
      assertThat(cluster.onlyRow().get("task_data").toString()).doesNotContain("mallory", "secret");

      app.context.start();
      cluster.awaitEmpty();
      assertThat(seen)
          .containsExactly(propagate ? caller.context().traceId() : null, propagate ? "r-1" : null);
    }
  }

  private static brave.Tracing brave() {
    return brave.Tracing.newBuilder().build();
  }

  @Test
  void awaitIdleWaitsForWhatIsDueAndNotForWhatIsDelayed() {
    Instance app = cluster.instance("durable.poll-interval=500ms").start(Billing.class, Jobs.class);
    app.bean(Jobs.class).later("later");
    cluster.start("durable.run=false").chargeTogether(Billing.accounts(50));

    assertThat(app.pool().awaitIdle(Duration.ofMinutes(1))).isTrue();
    assertThat(cluster.charged()).hasSize(50);
  }

  @Test
  void aDecoratorThatNeedsACallerDoesNotStopAttempts() {
    Instance app = cluster.instance();
    TaskDecorator decorator =
        task -> {
          throw new IllegalStateException("No request on this thread");
        };
    app.context.registerBean(TaskDecorator.class, () -> decorator);
    app.start(Billing.class).billing().charge("ada");

    eventually().until(() -> cluster.charged().size() == 1);
  }

  @Test
  void aPoolWithABacklogIsNotHealthy() {
    Instance app = cluster.start();
    CountDownLatch gate = cluster.gate();
    app.billing().then(account -> gate.await());
    app.chargeTogether(Billing.accounts(30));

    eventually()
        .until(() -> PoolReport.of(app.pool()).diagnosis().state() != Diagnosis.State.HEALTHY);
    assertThat(PoolReport.of(app.pool()).diagnosis().summary())
        .contains("The table holds 30 calls");
  }
}
