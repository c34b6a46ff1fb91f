package io.github.executorguard.internal.execution;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.TaskKind;
import io.github.executorguard.internal.dispatch.TaskSpec;
import io.github.executorguard.internal.dispatch.Worker;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives each new task of a pool its {@link TaskSpec}, and reuses the latest that fits. Thread-safe.
 */
final class TaskSpecs {
  /** Far more task names than a pool has, unless its callers make them up. */
  private static final int MAX_NAMES = 1024;

  private final Dispatcher dispatcher;

  /** For each kind, the latest spec of each name. A race only costs another spec. */
  private final Map<TaskKind, Map<String, TaskSpec>> latest = new EnumMap<>(TaskKind.class);

  private volatile DrainRounds drainRounds = new DrainRounds();

  TaskSpecs(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
    for (TaskKind kind : TaskKind.values()) {
      latest.put(kind, new ConcurrentHashMap<>());
    }
  }

  void setDrainRounds(DrainRounds drainRounds) {
    this.drainRounds = drainRounds;
  }

  /** Call it on the submitter's thread. */
  TaskSpec of(TaskKind kind, String name, Object body) {
    Duration setting = dispatcher.profile().timeout();
    long timeout = setting == null ? TaskSpec.NO_TIMEOUT : setting.toNanos();
    DrainRounds rounds = drainRounds;
    Worker parent = rounds.parentOfNewTask();
    int generation = parent == null ? 0 : Math.min(parent.generation() + 1, Short.MAX_VALUE);
    int round = rounds.roundOf(parent, generation);
    boolean mayBeLoop = rounds.mayBeLoop(body);

    Map<String, TaskSpec> byName = requireNonNull(latest.get(kind));
    TaskSpec spec = byName.get(name);

    if (spec == null
        || spec.timeout() != timeout
        || spec.drainRound() != round
        || spec.generation() != generation
        || spec.mayBeLoop() != mayBeLoop) {
      spec = new TaskSpec(dispatcher, kind, name, timeout, round, generation, mayBeLoop);
      if (byName.size() < MAX_NAMES || byName.containsKey(name)) {
        byName.put(name, spec);
      }
    }
    return spec;
  }
}
