package io.github.executorguard;

import static io.github.executorguard.PoolFixture.elsewhere;
import static io.github.executorguard.PoolFixture.failureOf;
import static io.github.executorguard.PoolFixture.reasonOf;
import static io.github.executorguard.PoolFixture.refusalOf;
import static io.github.executorguard.PoolFixture.settle;
import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.util.Assert;

/** Fair and ordered pools on real threads. */
class KeyTests {
  @RegisterExtension final PoolFixture fixture = new PoolFixture();

  private List<Future<String>> hold(GuardedExecutor pool, String key, int tasks) {
    return Stream.generate(() -> pool.forKey(key).submit(fixture::hold)).limit(tasks).toList();
  }

  @Test
  void oneKeyGetsEveryThreadAndNearlyAllTheQueueButNotTheRest() {
    GuardedExecutor pool = fixture.pool(sized(2, 4, 20).fair(true));
    hold(pool, "noisy", 22);

    assertThat(refusalOf(() -> hold(pool, "noisy", 1))).isEqualTo(Reason.KEY_LIMIT);
    await().until(() -> pool.getActiveCount() == 4);
    hold(pool, "quiet", 2);
    assertThat(refusalOf(() -> hold(pool, "third", 1))).isEqualTo(Reason.FULL);
    assertThat(fixture.tasks("rejected", "key-limit")).isOne();
    assertThat(PoolReport.of(pool).keys())
        .map(PoolReport.KeyUsage::key)
        .containsExactly("noisy", "quiet");
    assertThat(PoolReport.of(pool).diagnosis().summary())
        .contains("One key has most of the work: 'noisy'");
  }

  @Test
  void eachPolicyActsOnTheKeysOwnExcess() throws Exception {
    GuardedExecutor pool =
        fixture.pool(
            sized(1, 1, 10).fair(true).rejection(Rejection.DROP).blockTimeout(ofMillis(1)));
    fixture.fill(pool, 1);
    Future<String> quiet = hold(pool, "quiet", 1).get(0);
    List<Future<String>> noisy = hold(pool, "noisy", 8);

    assertThat(reasonOf(hold(pool, "noisy", 1).get(0))).isEqualTo(Reason.KEY_LIMIT);
    pool.reconfigure(settings -> settings.rejection(Rejection.DROP_OLDEST));
    hold(pool, "noisy", 1);
    assertThat(reasonOf(noisy.get(0))).isEqualTo(Reason.EVICTED);
    pool.reconfigure(settings -> settings.rejection(Rejection.BLOCK));
    assertThat(refusalOf(() -> hold(pool, "noisy", 1))).isEqualTo(Reason.KEY_LIMIT);
    pool.reconfigure(settings -> settings.rejection(Rejection.CALLER_RUNS));
    assertThat(pool.forKey("noisy").submit(Thread::currentThread).get())
        .isSameAs(Thread.currentThread());
    assertThat(quiet).isNotDone();
  }

  @Test
  void oneKeyCannotTakeEveryHeldCaller() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 100).fair(true).maxHeldCallers(4));
    IntStream.range(0, 3).forEach(i -> elsewhere(() -> pool.call("noisy", fixture::hold)));
    await().until(() -> pool.snapshot().submitted() == 3);

    assertThat(refusalOf(() -> pool.call("noisy", () -> "never"))).isEqualTo(Reason.KEY_LIMIT);
    elsewhere(() -> pool.call("quiet", fixture::hold));
    await().until(() -> pool.snapshot().heldCallers() == 4);
  }

  @Test
  void aKeyWhoseTasksHangHoldsOnlyItsThreads() throws Exception {
    GuardedExecutor pool = fixture.pool(sized(4, 4, 10).fair(true).maxThreadsPerKey(2));
    hold(pool, "hanging", 11);
    assertThat(refusalOf(() -> hold(pool, "hanging", 1))).isEqualTo(Reason.KEY_LIMIT);

    assertThat(pool.forKey("other").submit(() -> "ran").get()).isEqualTo("ran");
    await().until(() -> pool.getActiveCount() == 2 && pool.getQueueSize() == 9);
    pool.reconfigure(settings -> settings.maxThreadsPerKey(3));
    await().until(() -> pool.getActiveCount() == 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachKeysTasksRunOneAtATimeInOrderThroughFailuresCancelsAndResizes(boolean fair) {
    GuardedExecutor pool =
        fixture.pool(
            sized(4, 4, 50)
                .ordered(true)
                .fair(fair)
                .rejection(Rejection.BLOCK)
                .blockTimeout(PoolFixture.MAX_WAIT));
    Random random = new Random(1);
    int keys = 7;
    AtomicInteger[] last =
        Stream.generate(AtomicInteger::new).limit(keys).toArray(AtomicInteger[]::new);
    AtomicInteger faults = new AtomicInteger();
    for (int i = 1; i <= 20_000; i++) {
      int key = random.nextInt(random.nextInt(keys) + 1);
      int number = i;
      Future<?> future =
          pool.forKey("key" + key)
              .submit(() -> {
                // Negative while a task of the key runs.
                int before = last[key].getAndSet(-1);
                faults.addAndGet(before < 0 || before > number ? 1 : 0);
                Thread.onSpinWait();
                last[key].set(number);
                Assert.state(number % 100 != 0, "as planned");
              });
      if (random.nextInt(50) == 0) {
        future.cancel(true);
      }
      if (i % 1000 == 0) {
        int size = 1 + random.nextInt(6);
        pool.reconfigure(settings -> settings.coreSize(size).maxSize(size));
      }
    }
    settle(pool);

    assertThat(faults).hasValue(0);
    assertThat(fixture.tasks("completed", "none")).isGreaterThan(19_000);
  }

  @Test
  void anAbandonedTaskHoldsItsKeyUntilItsThreadIsFreeAndDelaysNoOtherKey() throws Exception {
    GuardedExecutor pool = fixture.timed(sized(2, 2, 10).ordered(true).timeout(ofHours(1)));
    Future<?> stuck = pool.forKey("stuck").submit(fixture::holdUninterruptibly);
    await().until(() -> pool.getActiveCount() == 1);
    Future<?> expired = pool.forKey("stuck").submit(() -> {});
    fixture.pass(ofHours(1));
    Future<String> next = pool.forKey("stuck").submit(() -> "next");

    assertThat(pool.forKey("other").submit(() -> "ran").get()).isEqualTo("ran");
    assertThat(List.of(failureOf(stuck), failureOf(expired)))
        .hasOnlyElementsOfType(PoolTimeoutException.class);
    assertThat(next).isNotDone();
    fixture.release();
    assertThat(next.get()).isEqualTo("next");
  }

  @Test
  void aTaskThatWaitsForALaterOneOfItsOrderedKeyGetsAnError() {
    GuardedExecutor pool = fixture.pool(sized(2, 4, 10).ordered(true));

    Future<?> first =
        pool.forKey("key").submit(() -> pool.forKey("key").submit(() -> "never").get());

    assertThat(failureOf(first)).rootCause().hasMessageContaining("(deadlock)");
  }

  @Test
  void theShutdownDeadlineSettlesEveryKeysTasks() {
    GuardedExecutor pool = fixture.pool(sized(2, 2, 100).ordered(true).fair(true));
    List<Future<String>> accepted =
        IntStream.range(0, 10)
            .mapToObj(key -> hold(pool, "key" + key, 3))
            .flatMap(List::stream)
            .toList();

    pool.shutdown(Duration.ZERO);

    assertThat(accepted).map(PoolFixture::reasonOf).containsOnly(Reason.SHUTDOWN);
  }

  @Test
  void aKeyWithoutWorkLeavesNothingBehind() {
    GuardedExecutor pool = fixture.bare(sized(2, 2, 20_000).fair(true));
    pool.stop();
    List<WeakReference<String>> keys = new ArrayList<>();
    for (int i = 0; i < 10_000; i++) {
      String key = "tenant" + i;
      keys.add(new WeakReference<>(key));
      pool.forKey(key).execute(() -> {});
    }
    pool.start();
    settle(pool);

    await()
        .pollInterval(ofMillis(50))
        .until(() -> {
          System.gc();
          // Each worker's stack may still show its last task.
          return keys.stream().filter(key -> key.get() != null).count() <= 3;
        });
    assertThat(fixture.registry.getMeters())
        .noneMatch(meter -> meter.getId().toString().contains("tenant"));
  }

  record Event(String tenant) {}

  @TaskKey("@prefix + #event.tenant")
  static class Recorder {
    @Async("pool")
    void record(Event event) {}

    @Async("pool")
    @TaskKey("#key")
    void recordAs(Object key) {}
  }

  @Configuration
  @EnableAsync
  static class Application {
    @Bean
    static AsyncTracker tracker() {
      return new AsyncTracker();
    }

    @Bean
    String prefix() {
      return "eu-";
    }
  }

  @Test
  void anAsyncMethodsKeyComesFromItsExpressionOrElseItsName() {
    GuardedExecutor pool = fixture.pool(sized(1, 1, 10).fair(true));
    try (var context = new AnnotationConfigApplicationContext()) {
      context.register(Application.class, Recorder.class);
      context.registerBean("pool", GuardedExecutor.class, () -> pool);
      context.refresh();
      Recorder recorder = context.getBean(Recorder.class);
      pool.stop();

      recorder.record(new Event("acme"));
      recorder.recordAs(42);
      recorder.recordAs(null);

      assertThat(PoolReport.of(pool).keys())
          .map(PoolReport.KeyUsage::key)
          .containsExactlyInAnyOrder("eu-acme", "42", "KeyTests.Recorder.recordAs");
      assertThatThrownBy(() -> recorder.recordAs("x".repeat(256)))
          .hasMessageContaining("may have 255 characters");
      assertThatThrownBy(() -> recorder.recordAs(new Object()))
          .hasMessageContaining("no toString of its own");
    }
  }

  @Test
  void aKeysLengthIsInUnicodeCharacters() throws Exception {
    String longest = Character.toString(0x20BB7).repeat(255);
    GuardedExecutor pool = fixture.pool(sized(1, 1, 2).fair(true).weight(longest, 2.0));

    assertThat(pool.forKey(longest).submit(() -> "ran").get()).isEqualTo("ran");
    assertThatThrownBy(() -> pool.forKey(longest + "x")).hasMessageContaining("this one has 256");
  }

  @Test
  void settingsThatWouldBreakTheOrderOrDoNothingAreRefused() {
    Map.<String, UnaryOperator<PoolProfile.Builder>>of(
            "rejection 'caller-runs' would run a task ahead",
                settings -> settings.ordered(true).rejection(Rejection.CALLER_RUNS),
            "queue-order 'adaptive' would serve",
                settings ->
                    settings.ordered(true).timeout(ofHours(1)).queueOrder(QueueOrder.ADAPTIVE),
            "max-threads-per-key '2' contradicts ordered",
                settings -> settings.ordered(true).fair(true).maxThreadsPerKey(2),
            "max-threads-per-key '2' needs a fair pool", settings -> settings.maxThreadsPerKey(2),
            "queue-capacity '1' leaves a fair pool no place", settings -> settings.fair(true),
            "weights.gold '2.0' needs a fair pool",
                settings -> settings.weights(Map.of("gold", 2.0)),
            "weights.gold '0.0' is out of range",
                settings -> settings.fair(true).weights(Map.of("gold", 0.0)))
        .forEach((message, settings) ->
            assertThatThrownBy(settings.apply(sized(1, 1, 1))::build)
                .hasMessageContaining(message));
    assertThatThrownBy(
            () -> fixture.pool(sized(1, 1, 2)).reconfigure(settings -> settings.fair(true)))
        .hasMessageContaining("Restart");
  }
}
