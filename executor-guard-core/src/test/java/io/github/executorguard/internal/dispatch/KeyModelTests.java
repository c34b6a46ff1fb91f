package io.github.executorguard.internal.dispatch;

import static io.github.executorguard.PoolFixture.sized;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.QueueOrder;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.Reason;
import io.github.executorguard.internal.stats.CounterSnapshot;
import io.github.executorguard.internal.stats.OutcomeReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Drives the dispatcher of a fair or ordered pool through seeded random steps, and checks what the
 * manual promises of keys after each. Only a worker that the dispatcher woke looks for a task.
 */
class KeyModelTests {
  private static final long MILLISECOND = 1_000_000;

  private final Set<OutcomeReason> seen = EnumSet.noneOf(OutcomeReason.class);

  /** The accepted tasks that have neither started nor been lost, oldest first. */
  private final List<Task> waiting = new ArrayList<>();

  private final List<Task> blocked = new ArrayList<>();
  private NoThreads runtime;
  private Dispatcher pool;
  private Random random;
  private long now;

  @ParameterizedTest
  @CsvSource({"true, false", "false, true", "true, true"})
  void keepsThePromisesOfKeys(boolean fair, boolean ordered) {
    for (int seed = 0; seed < 80; seed++) {
      random = new Random(seed);
      runtime = new NoThreads();
      pool = new Dispatcher(anySettings(fair, ordered), () -> now, runtime);
      for (int step = 0; step < 300; step++) {
        takeAnyStep(fair, ordered);
        moveWorkers();
        check("seed " + seed + ", step " + step);
      }
      closeAndCheck();
    }
    assertThat(seen)
        .contains(
            OutcomeReason.REJECTED_KEY_LIMIT,
            OutcomeReason.DROPPED_KEY_LIMIT,
            OutcomeReason.REJECTED_FULL,
            OutcomeReason.EVICTED,
            OutcomeReason.EXPIRED,
            OutcomeReason.SHED,
            OutcomeReason.TIMED_OUT,
            OutcomeReason.CANCELLED,
            OutcomeReason.DROPPED_SHUTDOWN);
  }

  private PoolProfile anySettings(boolean fair, boolean ordered) {
    int threads = 1 + random.nextInt(4);
    boolean timed = random.nextBoolean();
    boolean shares = fair && !ordered;
    List<Rejection> policies =
        List.of(Rejection.ABORT, Rejection.DROP, Rejection.DROP_OLDEST, Rejection.BLOCK);
    return sized(threads, threads, (shares ? 2 : 1) + random.nextInt(25))
        .fair(fair)
        .ordered(ordered)
        .weights(fair ? Map.of("key1", 1.0 + random.nextInt(5)) : Map.of())
        .maxThreadsPerKey(shares && random.nextBoolean() ? 1 + random.nextInt(2) : null)
        .timeout(timed ? Duration.ofMillis(20 + random.nextInt(60)) : null)
        .queueOrder(timed && shares && random.nextBoolean() ? QueueOrder.ADAPTIVE : QueueOrder.FIFO)
        .rejection(policies.get(random.nextInt(policies.size())))
        .build();
  }

  private void takeAnyStep(boolean fair, boolean ordered) {
    int choice = random.nextInt(100);
    if (choice < 60) {
      submit("key" + random.nextInt(1 + random.nextInt(8)));
    } else if (choice < 80) {
      running().stream().skip(random.nextInt(2)).findFirst().ifPresent(this::finish);
    } else if (choice < 93) {
      now += random.nextInt(20) * MILLISECOND;
    } else if (choice < 98 && !waiting.isEmpty()) {
      pool.cancel(waiting.get(random.nextInt(waiting.size())), false);
    } else if (choice >= 98) {
      pool.reconfigure(anySettings(fair, ordered));
    }
  }

  private void submit(String key) {
    PoolProfile settings = pool.profile();
    long timeout = settings.timeout() == null ? TaskSpec.NO_TIMEOUT : settings.timeout().toNanos();
    TaskKind kind = random.nextInt(5) == 0 ? TaskKind.MUST_RUN : TaskKind.SUBMITTED;
    Task task = TestTasks.task(pool, kind, "body", key, now, timeout);
    boolean full =
        waiting.size() + running().size() >= settings.maxSize() + settings.queueCapacity();
    if (!pool.offer(task)) {
      if (blocked.stream().anyMatch(other -> other.key().equals(key)) || random.nextBoolean()) {
        pool.refuse(task, OutcomeReason.REJECTED_FULL);
      } else {
        pool.block(task);
        blocked.add(task);
        return;
      }
    }
    if (task.wasRefused()) {
      assertThat(task.outcome.reason()).isEqualTo(full ? Reason.FULL : Reason.KEY_LIMIT);
      assertThat(full || waiting.size() >= settings.queueCapacity() * 2 / 3)
          .as("refused only when the open places are taken")
          .isTrue();
    } else {
      assertThat(!full || waiting.stream().anyMatch(other -> other.outcome != null)).isTrue();
      waiting.add(task);
    }
  }

  private List<Worker> running() {
    return runtime.workers.stream().filter(worker -> worker.task != null).toList();
  }

  private void finish(Worker worker) {
    // A failed task's worker goes back to the queue by itself, so that each start can be checked.
    pool.finish(worker, OutcomeReason.FAILED, null, now);
    take(worker);
  }

  private void moveWorkers() {
    do {
      for (int i = 0; i < runtime.workers.size(); i++) {
        if (runtime.workers.get(i).state == WorkerState.WAKING) {
          take(runtime.workers.get(i));
        }
      }
    } while (pool.tick() == 0
        || runtime.workers.stream().anyMatch(worker -> worker.state == WorkerState.WAKING));
    forgetWhatLeftTheQueue();
  }

  private void take(Worker worker) {
    Map<Task, Long> places = new HashMap<>();
    pool.queued().forEach(queued -> places.put(queued, queued.sequence()));
    Task task = pool.take(worker);
    forgetWhatLeftTheQueue();
    if (task != null) {
      assertThat(runningByKey().get(task.key())).isLessThanOrEqualTo(threadsPerKey());
      assertThat(task.timeLeft(now)).isPositive();
      if (pool.profile().ordered()) {
        assertThat(waiting)
            .noneMatch(other ->
                other.key().equals(task.key())
                    && other.sequence() < places.getOrDefault(task, Long.MAX_VALUE));
      }
    }
  }

  private void forgetWhatLeftTheQueue() {
    blocked.stream().filter(task -> task.list != null).forEach(waiting::add);
    blocked.removeIf(task -> task.list != null || task.worker != null || task.outcome != null);
    waiting.removeIf(task -> task.worker != null || task.outcome != null);
  }

  private Map<String, Long> runningByKey() {
    return running().stream().collect(groupingBy(worker -> worker.task.key(), counting()));
  }

  private int threadsPerKey() {
    PoolProfile settings = pool.profile();
    return settings.ordered() ? 1 : Objects.requireNonNullElse(settings.maxThreadsPerKey(), 100);
  }

  private void check(String when) {
    Map<String, Long> busy = runningByKey();
    assertThat(pool.queued()).as(when).containsExactlyInAnyOrderElementsOf(waiting);
    assertThat(pool.counters().queued()).as(when).isEqualTo(waiting.size());
    assertThat(waiting).as("%s: none is overdue", when).noneMatch(task -> task.timeLeft(now) <= 0);
    if (running().size() < pool.profile().maxSize()) {
      assertThat(waiting)
          .as("%s: no thread idles while a key may run", when)
          .noneMatch(task -> busy.getOrDefault(task.key(), 0L) < threadsPerKey());
    }
    assertThat(blocked.isEmpty() || !(waiting.isEmpty() && busy.isEmpty())).as(when).isTrue();
  }

  private void closeAndCheck() {
    pool.close();
    blocked.forEach(task -> pool.refuse(task, OutcomeReason.REJECTED_FULL));
    if (random.nextBoolean()) {
      pool.abort();
    }
    for (moveWorkers(); !running().isEmpty(); moveWorkers()) {
      finish(running().get(0));
    }
    CounterSnapshot counts = pool.counters().snapshot();
    assertThat(counts.sum(outcome -> true)).isEqualTo(counts.submitted());
    assertThat(pool.isTerminated()).isTrue();
    assertThat(pool.busiestKeys(1)).isEmpty();
    EnumSet.allOf(OutcomeReason.class).stream()
        .filter(each -> counts.of(each) > 0)
        .forEach(seen::add);
  }
}
