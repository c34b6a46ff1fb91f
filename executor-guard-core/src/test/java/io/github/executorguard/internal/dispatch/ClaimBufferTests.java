package io.github.executorguard.internal.dispatch;

import static io.github.executorguard.PoolFixture.sized;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** The buffer makes no decisions: a pool does the same whether or not its workers use it. */
class ClaimBufferTests {
  private static final int STEPS = 600;

  @Test
  void aPoolStartsAndCountsTheSameTasksAsWithTheLockAlone() {
    int claims = 0;
    for (int seed = 0; seed < 100; seed++) {
      Run withLock = new Run(seed, false);
      Run withClaims = new Run(seed, true);
      for (int step = 0; step < STEPS; step++) {
        assertThat(withClaims.step()).as("seed %d, step %d", seed, step).isEqualTo(withLock.step());
      }
      assertThat(withClaims.outcomes()).as("seed %d", seed).isEqualTo(withLock.outcomes());
      claims += withClaims.claims;
    }
    assertThat(claims).as("tasks started without the lock").isGreaterThan(2000);
  }

  /** A pool with no threads, driven through seeded steps. */
  private static final class Run {
    private final Random random;
    private final boolean usesClaims;
    private final NoThreads runtime = new NoThreads();
    private final List<Task> tasks = new ArrayList<>();

    /** What each worker's thread would be running. */
    private final Map<Worker, Task> running = new HashMap<>();

    private final Dispatcher pool;
    private long now;
    int claims;

    Run(int seed, boolean usesClaims) {
      this.random = new Random(seed);
      this.usesClaims = usesClaims;
      this.pool = new Dispatcher(anySettings(), () -> now, runtime);
    }

    private PoolProfile anySettings() {
      int core = 1 + random.nextInt(3);
      List<Rejection> policies = List.of(Rejection.ABORT, Rejection.DROP_OLDEST, Rejection.BLOCK);
      return sized(core, core + random.nextInt(2), 5 + random.nextInt(60))
          .rejection(policies.get(random.nextInt(policies.size())))
          .build();
    }

    /** Takes a step, and returns all that can be seen without the lock. */
    List<Object> step() {
      now += random.nextInt(50) == 0 ? 2_000_000 : random.nextInt(1000);
      int choice = random.nextInt(100);
      if (choice < 10) {
        for (int i = random.nextInt(25); i > 0; i--) {
          offer();
        }
      } else if (choice < 95) {
        endRun(choice < 93 ? OutcomeReason.COMPLETED : OutcomeReason.FAILED);
      } else {
        interfere();
      }
      Predicate<Worker> isWoken = worker -> worker.state == WorkerState.WAKING;
      while (!workers(isWoken).isEmpty()) {
        take(workers(isWoken).get(0));
      }
      PoolCounters counters = pool.counters();
      return List.of(
          workers(running::containsKey).stream().map(worker -> running.get(worker).body).toList(),
          OutcomeReason.ALL.stream().map(counters::of).toList(),
          counters.snapshot().of(OutcomeReason.COMPLETED),
          counters.threads(),
          counters.active(),
          counters.queued());
    }

    private void offer() {
      int sort = random.nextInt(40);
      TaskKind kind = sort == 0 ? TaskKind.MUST_RUN : TaskKind.FIRE_AND_FORGET;
      TaskSpec spec = new TaskSpec(pool, kind, "name", sort == 1 ? 2000 : 0, 0, 0, false);
      Task task =
          sort == 2 ? new DetailedTask(spec, tasks.size(), now) : new Task(spec, tasks.size(), now);
      tasks.add(task);
      if (!pool.offer(task)) {
        if (random.nextInt(20) == 0) {
          pool.block(task);
        } else {
          pool.refuse(task, OutcomeReason.REJECTED_FULL);
        }
      }
    }

    private void endRun(OutcomeReason outcome) {
      List<Worker> busy = workers(running::containsKey);
      if (busy.isEmpty()) {
        pool.resume();
        return;
      }
      Worker worker = busy.get(random.nextInt(busy.size()));
      Task ended = running.remove(worker);
      Task claimed = null;
      if (usesClaims && outcome == OutcomeReason.COMPLETED) {
        claimed = pool.complete(worker, ended, now);
      } else {
        pool.finish(worker, outcome, null, now);
      }
      if (claimed != null) {
        claims++;
        running.put(worker, claimed);
      } else if (worker.task != null) {
        running.put(worker, worker.task);
      } else if (!worker.isRemoved()) {
        take(worker);
      }
    }

    private void interfere() {
      List<Worker> busy = workers(running::containsKey);
      switch (random.nextInt(6)) {
        case 0 -> pool.pause(() -> {});
        case 1 -> pool.reconfigure(anySettings());
        case 2 -> busy.stream().findFirst().ifPresent(pool::replace);
        case 3 ->
            pool.queued().stream().skip(random.nextInt(3)).findFirst().ifPresent(pool::withdraw);
        case 4 -> {
          pool.abort();
          pool.reopen();
        }
        default -> pool.tick();
      }
    }

    private void take(Worker worker) {
      Task task = pool.take(worker);
      if (task != null) {
        running.put(worker, task);
      }
    }

    private List<Worker> workers(Predicate<Worker> test) {
      return runtime.workers.stream().filter(test).toList();
    }

    List<String> outcomes() {
      pool.tick();
      return tasks.stream()
          .map(task ->
              task.outcome
                  + (task.outcome == OutcomeReason.COMPLETED ? " " + task.startedAt() : ""))
          .toList();
    }
  }
}
