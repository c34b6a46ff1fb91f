package io.github.executorguard.internal.execution;

import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.TaskKind;
import io.github.executorguard.internal.dispatch.TaskSpec;
import io.github.executorguard.internal.dispatch.Worker;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Gives each new task of a pool its {@link TaskSpec}, and reuses a recent one. Thread-safe. */
final class TaskSpecs {
  /** A power of two, and several times the number of task names that a pool usually has. */
  private static final int SLOTS = 128;

  private final Dispatcher dispatcher;

  /** Specs are immutable, so a race on a slot only costs another spec. */
  private final @Nullable TaskSpec[] recent = new TaskSpec[SLOTS];

  private volatile DrainRounds drainRounds = new DrainRounds();

  TaskSpecs(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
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

    int slot = (name.hashCode() + kind.hashCode()) & (SLOTS - 1);
    TaskSpec spec = recent[slot];
    if (spec == null
        || spec.kind() != kind
        || !spec.name().equals(name)
        || spec.timeout() != timeout
        || spec.drainRound() != round
        || spec.generation() != generation
        || spec.mayBeLoop() != mayBeLoop) {
      spec = new TaskSpec(dispatcher, kind, name, timeout, round, generation, mayBeLoop);
      recent[slot] = spec;
    }
    return spec;
  }
}
