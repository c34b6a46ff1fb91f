package io.github.executorguard.internal.dispatch;

import static io.github.executorguard.PoolFixture.sized;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a fair pool's real dispatcher on one thread, in steps of a millisecond. */
class FairShareTests {
  private static final long MILLISECOND = 1_000_000;

  private record Job(long millis, Runnable whenDone) {}

  private final NoThreads runtime = new NoThreads();
  private final List<Worker> workers = runtime.workers;
  private final Map<String, Long> threadMillis = new HashMap<>();
  private final Map<String, List<Long>> waitMillis = new HashMap<>();
  private Dispatcher dispatcher;
  private long now = Long.MAX_VALUE - 1000 * MILLISECOND;

  private void pool(int threads, UnaryOperator<PoolProfile.Builder> settings) {
    dispatcher =
        new Dispatcher(
            settings.apply(sized(threads, threads, 100_000).fair(true)).build(),
            () -> now,
            runtime);
  }

  private void submit(String key, long millis, Runnable whenDone) {
    Duration timeout = dispatcher.profile().timeout();
    Task task =
        TestTasks.task(
            dispatcher,
            TaskKind.SUBMITTED,
            new Job(millis, whenDone),
            key,
            now,
            timeout == null ? 0 : timeout.toNanos());
    if (!dispatcher.offer(task)) {
      dispatcher.block(task);
    }
  }

  /** Keeps this many of the key's tasks unfinished. */
  private void keepBusy(String key, int tasks, long millis) {
    for (int i = 0; i < tasks; i++) {
      submit(key, millis, () -> keepBusy(key, 1, millis));
    }
  }

  private void run(int millis, Runnable eachStep) {
    threadMillis.clear();
    waitMillis.clear();
    for (int step = 0; step < millis; step++) {
      eachStep.run();
      dispatcher.tick();
      for (Worker worker : workers) {
        if (worker.task == null) {
          dispatcher.take(worker);
        }
        if (worker.task != null) {
          threadMillis.merge(worker.task.key(), 1L, Long::sum);
        }
      }
      now += MILLISECOND;
      workers.forEach(this::finishIfDue);
    }
  }

  private void finishIfDue(Worker worker) {
    Task task = worker.task;
    if (task != null
        && task.body instanceof Job job
        && (task.outcome != null || now - task.startedAt() >= job.millis() * MILLISECOND)) {
      dispatcher.finish(worker, OutcomeReason.COMPLETED, null, now);
      if (task.outcome == OutcomeReason.COMPLETED) {
        waitMillis
            .computeIfAbsent(task.key(), key -> new ArrayList<>())
            .add((task.startedAt() - task.submittedAt) / MILLISECOND);
      }
      job.whenDone().run();
    }
  }

  private double share(String key) {
    return (double) threadMillis.getOrDefault(key, 0L)
        / threadMillis.values().stream().mapToLong(Long::longValue).sum();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 8, 40})
  void keysShareThreadTimeByWeightWhateverTheirTasksTake(int threads) {
    pool(threads, settings -> settings.weights(Map.of("gold", 3.0)));
    keepBusy("gold", 100, 40);
    keepBusy("slow", 100, 150);
    keepBusy("quick", 500, 5);

    run(30_000, () -> {});

    assertThat(share("gold")).isCloseTo(0.6, within(0.02));
    assertThat(share("slow")).isCloseTo(0.2, within(0.02));
    assertThat(threadMillis.values().stream().mapToLong(Long::longValue).sum())
        .isEqualTo(30_000L * threads);
  }

  @Test
  void aKeyThatComesLateHasNoCreditAndOneThatWasAloneHasNoDebt() {
    pool(4, settings -> settings);
    keepBusy("early", 50, 20);
    run(60_000, () -> {});
    keepBusy("late", 50, 20);

    run(1_000, () -> {});

    assertThat(share("late")).isCloseTo(0.5, within(0.05));
  }

  @Test
  void timeOnThreadsThatNobodyWantedIsNoDebt() {
    pool(8, settings -> settings);
    keepBusy("large", 7, 20);
    keepBusy("small", 1, 30);
    run(60_000, () -> {});
    keepBusy("large", 50, 20);
    keepBusy("small", 50, 30);

    run(2_000, () -> {});

    assertThat(share("large")).isCloseTo(0.5, within(0.05));
  }

  @Test
  void tasksThatAreStillRunningCountAgainstTheirKey() {
    pool(8, settings -> settings);
    keepBusy("working", 50, 10);
    keepBusy("hanging", 50, 1_000_000);

    run(10_000, () -> {});

    assertThat(share("working")).isGreaterThanOrEqualTo(0.45);
  }

  @Test
  void keysThatSendOneTaskAtATimeDoNotStarveOneWithABacklog() {
    pool(2, settings -> settings);
    keepBusy("backlog", 50, 50);
    IntStream.range(0, 19).forEach(i -> keepBusy("single" + i, 1, 50));

    run(60_000, () -> {});

    assertThat(share("backlog")).isBetween(0.025, 0.1);
  }

  @ParameterizedTest
  @CsvSource({"FIFO, 1", "FIFO, 100", "ADAPTIVE, 1", "ADAPTIVE, 100"})
  void quietKeysAreAllAnsweredAndHardlyWaitBesideAFlood(QueueOrder order, int noisyKeys) {
    pool(8, settings -> settings.queueCapacity(1000).timeout(ofMillis(600)).queueOrder(order));
    Random random = new Random(noisyKeys);
    AtomicInteger quiet = new AtomicInteger();
    int[] step = {0};

    run(
        21_000,
        () -> {
          if (random.nextInt(3) == 0) {
            submit("noisy" + random.nextInt(noisyKeys), 100 + random.nextInt(100), () -> {});
          }
          if (++step[0] > 3_000 && step[0] < 20_000 && random.nextInt(10) == 0) {
            submit("quiet" + random.nextInt(2000), 5, () -> {});
            quiet.incrementAndGet();
          }
        });

    List<Long> waits =
        waitMillis.entrySet().stream()
            .filter(key -> key.getKey().startsWith("quiet"))
            .flatMap(key -> key.getValue().stream())
            .sorted()
            .toList();
    assertThat(waits).hasSizeGreaterThanOrEqualTo(quiet.get() * 99 / 100);
    assertThat(waits.get(waits.size() / 2)).isLessThan(75);
  }

  @Test
  void aStreamOfNewKeysDoesNotStarveOneWithABacklog() {
    pool(2, settings -> settings);
    keepBusy("backlog", 50, 50);
    IntStream.range(0, 19).forEach(i -> keepComing(i * 1_000_000));
    run(60_000, () -> {});
    assertThat(share("backlog")).isBetween(0.025, 0.1);
  }

  private void keepComing(int key) {
    submit("new" + key, 50, () -> keepComing(key + 1));
  }

  @Test
  void aKeyThatReturnsOwesForOneRunAtMost() {
    pool(4, settings -> settings);
    IntStream.range(0, 4).forEach(i -> submit("long", 4_000, () -> {}));
    run(1, () -> {});
    keepBusy("other", 50, 20);
    run(5_100, () -> {});
    keepBusy("long", 50, 20);
    run(2_000, () -> {});
    assertThat(share("long")).isGreaterThan(0.4);
  }

  @ParameterizedTest
  @CsvSource({"false, 0", "false, 10", "true, 0", "true, 2"})
  void keysThatAlwaysHaveBlockedCallersTakeTurns(boolean fair, int queue) {
    pool(
        2,
        settings ->
            settings.fair(fair).ordered(true).queueCapacity(queue).rejection(Rejection.BLOCK));
    List<String> keys = List.of("a", "b", "c", "d", "e");
    keys.forEach(key -> keepBusy(key, 20, 10));
    run(5_000, () -> {});
    assertThat(keys).allSatisfy(key -> assertThat(share(key)).isCloseTo(0.2, within(0.03)));
  }

  @Test
  void aKeysTasksAreJudgedByItsOwnRunTimes() {
    pool(1, settings -> settings.timeout(ofMillis(600)).queueOrder(QueueOrder.ADAPTIVE));
    IntStream.range(0, 20).forEach(i -> submit("quick", 1, () -> {}));
    IntStream.range(0, 2).forEach(i -> submit("slow", 500, () -> {}));
    run(600, () -> {});
    assertThat(waitMillis.get("quick")).hasSize(20);
    assertThat(dispatcher.counters().of(OutcomeReason.SHED)).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {12, 20})
  void aShortQueueKeepsMoreRoomWhileQuietKeysNeedIt(int capacity) {
    pool(8, settings -> settings.queueCapacity(capacity));
    int[] step = {0};
    run(
        30_000,
        () -> {
          submit("noisy", 150, () -> {});
          if (++step[0] % 200 == 0) {
            IntStream.range(0, 4).forEach(i -> submit("quiet" + i, 5, () -> {}));
          }
        });
    assertThat(waitMillis.get("quiet3")).hasSizeGreaterThanOrEqualTo(145);

    run(11_000, () -> submit("noisy", 150, () -> {}));
    submit("noisy", 150, () -> {});
    assertThat(dispatcher.queued()).hasSizeGreaterThan(capacity * 2 / 3);
  }
}
