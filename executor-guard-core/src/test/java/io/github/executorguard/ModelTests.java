package io.github.executorguard;

import static net.jqwik.api.Arbitraries.frequencyOf;
import static net.jqwik.api.Arbitraries.integers;
import static net.jqwik.api.Arbitraries.just;
import static net.jqwik.api.Combinators.combine;
import static net.jqwik.api.RandomDistribution.uniform;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.Model.Task;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolUnderTest.Entrance;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.statistics.Statistics;

/**
 * Drives a pool with random settings through random steps, and compares it with the {@link Model}
 * after each. Times are in hours, so that none passes on the real clock.
 */
class ModelTests {
  private static final List<String> MUST_OCCUR =
      List.of(
          "COMPLETED NONE",
          "FAILED NONE",
          "CANCELLED NONE",
          "REJECTED FULL",
          "REJECTED CALLER_LIMIT",
          "REJECTED SHUTDOWN",
          "DROPPED FULL",
          "DROPPED EVICTED",
          "DROPPED EXPIRED",
          "DROPPED SHUTDOWN",
          "ABANDONED TIMEOUT",
          "ABANDONED SHUTDOWN");

  /** One thing done to both the model and the pool. */
  record Step(String name, BiConsumer<Model, PoolUnderTest> action) {
    void take(Model model, PoolUnderTest subject) {
      action.accept(model, subject);
      if (!model.mayHaveShed) {
        subject.expect(model.view(), this);
      }
    }

    @Override
    public String toString() {
      return name;
    }
  }

  /** The settings that may change while a pool runs. A timeout of 0 is none. */
  record Shape(int core, int extra, int queue, Growth growth, int timeout, boolean interrupts) {
    PoolProfile.Builder applyTo(PoolProfile.Builder settings, Rejection policy) {
      return settings
          .coreSize(core)
          .maxSize(Math.max(1, core + extra))
          .queueCapacity(policy == Rejection.DROP_OLDEST ? Math.max(1, queue) : queue)
          .growth(growth)
          .timeout(timeout == 0 ? null : Duration.ofHours(timeout))
          .interruptOnTimeout(interrupts);
    }
  }

  @Property(seed = "5", tries = 300, edgeCases = EdgeCasesMode.NONE)
  void poolBehavesAsTheModel(
      @ForAll("settings") PoolProfile settings, @ForAll("scripts") List<Step> script) {
    Model model = new Model(settings);
    try (PoolUnderTest subject = new PoolUnderTest(settings)) {
      script.stream()
          .takeWhile(step -> !model.mayHaveShed)
          .forEach(step -> step.take(model, subject));
      close().take(model, subject);
      while (!model.running().isEmpty()) {
        finish(0, false).take(model, subject);
      }
      if (model.mayHaveShed) {
        return;
      }
      assertThat(subject.pool.snapshot().unfinished()).isZero();
      assertThat(subject.pool.getPoolSize()).isZero();
    }
    model.view().outcomes().keySet().forEach(Statistics::collect);
    Statistics.coverage(
        seen -> MUST_OCCUR.forEach(outcome -> seen.check(outcome).count(times -> times >= 5)));
  }

  @Provide
  Arbitrary<PoolProfile> settings() {
    return combine(
            shapes(),
            Arbitraries.of(Rejection.class),
            Arbitraries.of(0, 1, 2, 100, 100),
            Arbitraries.of(0, 1, 1))
        .as((shape, policy, callers, keepAlive) ->
            shape
                .applyTo(PoolProfile.builder("pool"), policy)
                .rejection(policy)
                .blockTimeout(Duration.ofDays(1))
                .maxHeldCallers(callers)
                .keepAlive(Duration.ofDays(100L * keepAlive))
                .build());
  }

  @Provide
  Arbitrary<List<Step>> scripts() {
    Arbitrary<Step> steps =
        frequencyOf(
            Tuple.of(100, Arbitraries.of(PoolUnderTest.entrances()).map(ModelTests::submit)),
            Tuple.of(35, combine(upTo(9), flags()).as(ModelTests::finish)),
            Tuple.of(15, combine(upTo(9), flags()).as(ModelTests::cancel)),
            Tuple.of(5, upTo(9).map(ModelTests::interruptCaller)),
            Tuple.of(12, integers().between(1, 2).map(ModelTests::pass)),
            Tuple.of(12, shapes().map(ModelTests::reshape)),
            Tuple.of(12, flags().map(ModelTests::setPaused)),
            Tuple.of(1, just(close())),
            Tuple.of(1, just(passShutdownDeadline())));
    return steps.list().ofMaxSize(60).withSizeDistribution(uniform());
  }

  private static Arbitrary<Shape> shapes() {
    // An adaptive limit depends on run times, which the model does not have.
    Arbitrary<Growth> growths = Arbitraries.of(Growth.QUEUE_FIRST, Growth.THREADS_FIRST);
    return combine(upTo(2), upTo(2), upTo(4), growths, upTo(3), flags()).as(Shape::new);
  }

  private static Arbitrary<Integer> upTo(int most) {
    return integers().between(0, most).withDistribution(uniform());
  }

  private static Arbitrary<Boolean> flags() {
    return Arbitraries.of(false, true);
  }

  private static Step submit(Entrance way) {
    return new Step(
        "submit by " + way,
        (model, subject) -> {
          model.submit(way.sort());
          subject.submit(way);
        });
  }

  private static Step finish(int which, boolean fails) {
    return new Step(
        (fails ? "fail " : "finish ") + which,
        (model, subject) ->
            pick(model.running(), which)
                .ifPresent(task -> {
                  model.finish(task, fails);
                  subject.jobs.get(task.id).finish(fails);
                }));
  }

  private static Step cancel(int which, boolean interrupt) {
    return new Step(
        "cancel(" + interrupt + ") " + which,
        (model, subject) ->
            pick(model.cancellable(), which)
                .ifPresent(task -> {
                  model.cancel(task, interrupt);
                  subject.jobs.get(task.id).future.cancel(interrupt);
                }));
  }

  private static Step interruptCaller(int which) {
    return new Step(
        "interrupt caller " + which,
        (model, subject) ->
            pick(model.awaited(), which)
                .ifPresent(task -> {
                  model.interruptCaller(task);
                  subject.jobs.get(task.id).caller.interrupt();
                }));
  }

  /** Counts from the newest, which are the likeliest to be unfinished. */
  private static Optional<Task> pick(List<Task> tasks, int which) {
    return tasks.isEmpty()
        ? Optional.empty()
        : Optional.of(tasks.get(tasks.size() - 1 - which % tasks.size()));
  }

  private static Step pass(int hours) {
    return new Step(
        "pass " + hours + " h",
        (model, subject) -> {
          model.pass(Duration.ofHours(hours));
          subject.pass(Duration.ofHours(hours));
        });
  }

  private static Step reshape(Shape shape) {
    return new Step(
        "change to " + shape,
        (model, subject) -> {
          Rejection policy = subject.pool.profile().rejection();
          PoolProfile changed = shape.applyTo(subject.pool.profile().toBuilder(), policy).build();
          model.reconfigure(changed);
          subject.pool.reconfigure(settings -> shape.applyTo(settings, policy));
        });
  }

  private static Step setPaused(boolean paused) {
    return new Step(
        paused ? "pause" : "resume",
        (model, subject) -> {
          // When a paused pool's spare threads retire is not promised.
          if (paused && !subject.pool.profile().keepAlive().isZero()) {
            model.setPaused(true);
            subject.pool.stop();
          } else {
            model.setPaused(false);
            subject.pool.start();
          }
        });
  }

  private static Step close() {
    return new Step(
        "close",
        (model, subject) -> {
          model.close();
          subject.pool.initiateShutdown();
        });
  }

  private static Step passShutdownDeadline() {
    return new Step(
        "close, and pass the shutdown deadline",
        (model, subject) -> {
          close().take(model, subject);
          model.passShutdownDeadline();
          subject.pool.engine.dispatcher().abort();
        });
  }
}
