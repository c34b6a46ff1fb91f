package io.github.executorguard;

import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Rejection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the manual says that a FIFO pool does, in lists and on one thread. It shares no code with
 * the engine. Its tasks ignore interrupts, and end when they are told to.
 */
final class Model {
  /** What a way of submitting means to the pool. */
  enum Sort {
    NO_FUTURE,
    OWN_FUTURE,
    BATCH_ITEM,
    AWAITED,
    FOREIGN_FUTURE,
    FOREIGN_STAGE
  }

  /** All that can be seen of a pool at rest. */
  record View(
      List<String> tasks,
      Map<String, Long> outcomes,
      long submitted,
      long lossesTold,
      int threads,
      int active,
      int queued,
      int heldCallers) {}

  /** One submission. */
  static final class Task {
    final int id;
    final Sort sort;
    private final Duration timeout;
    private Duration deadline;
    private boolean started;
    private boolean interrupted;
    private String ending;
    private Outcome outcome;
    private Reason reason;

    private Task(int id, Sort sort, Duration timeout) {
      this.id = id;
      this.sort = sort;
      this.timeout = timeout;
    }
  }

  final List<Task> all = new ArrayList<>();
  private final List<Task> blocked = new ArrayList<>();
  private final List<Task> waiting = new ArrayList<>();
  private final List<Task> onWorkers = new ArrayList<>();
  private final List<Task> onCallers = new ArrayList<>();
  private PoolProfile settings;
  private Duration now = Duration.ZERO;
  private int threads;
  private boolean paused;
  private boolean closed;

  /**
   * Whether the pool was free to shed a task. That depends on run times, which are not modelled.
   */
  boolean mayHaveShed;

  Model(PoolProfile settings) {
    this.settings = settings;
  }

  void submit(Sort sort) {

    boolean mayHold = settings.maxHeldCallers() == null || held() < settings.maxHeldCallers();
    Task task = new Task(all.size(), sort, settings.timeout());
    if (sort != Sort.NO_FUTURE && sort != Sort.FOREIGN_STAGE) {
      startTiming(task);
    }
    all.add(task);
    if (closed) {
      end(task, Outcome.REJECTED, Reason.SHUTDOWN);
    } else if (sort == Sort.AWAITED && !mayHold) {
      end(task, Outcome.REJECTED, Reason.CALLER_LIMIT);
    } else if (hasRoom()) {
      accept(task);
    } else {
      overflow(task, mayHold);
    }
    settle();
  }

  private void start(Task task) {
    task.started = true;
    startTiming(task);
  }

  private void startTiming(Task task) {
    if (task.timeout != null && task.deadline == null) {
      task.deadline = now.plus(task.timeout);
    }
  }

  private void accept(Task task) {
    waiting.add(task);
    if (threads < settings.coreSize() || needsAThread()) {
      threads++;
      // As in the JDK's pool, a task that starts a thread runs on it.
      if (!paused && task.sort != Sort.BATCH_ITEM && task.sort != Sort.FOREIGN_STAGE) {
        waiting.remove(task);
        waiting.add(0, task);
      }
    }
  }

  private void overflow(Task task, boolean mayHold) {
    Rejection policy = settings.rejection();
    Task oldest =
        waiting.stream().filter(each -> each.sort != Sort.FOREIGN_STAGE).findFirst().orElse(null);
    if (policy == Rejection.DROP_OLDEST && oldest != null) {
      end(oldest, Outcome.DROPPED, Reason.EVICTED);
      waiting.add(task);
    } else if (policy != Rejection.BLOCK && policy != Rejection.CALLER_RUNS) {
      boolean mustThrow =
          policy == Rejection.ABORT || task.sort == Sort.FOREIGN_STAGE || task.sort == Sort.AWAITED;
      end(task, mustThrow ? Outcome.REJECTED : Outcome.DROPPED, Reason.FULL);
    } else if (!mayHold) {
      end(task, Outcome.REJECTED, Reason.CALLER_LIMIT);
    } else if (policy == Rejection.BLOCK) {
      blocked.add(task);
    } else {
      start(task);
      onCallers.add(task);
    }
  }

  List<Task> running() {
    return Stream.concat(onWorkers.stream(), onCallers.stream()).toList();
  }

  void finish(Task task, boolean fails) {
    onWorkers.remove(task);
    onCallers.remove(task);
    task.ending = fails ? "failed" : "completed";
    // A foreign stage keeps its failure to itself.
    boolean failed = fails && task.sort != Sort.FOREIGN_STAGE;
    end(task, failed ? Outcome.FAILED : Outcome.COMPLETED, Reason.NONE);
    settle();
  }

  /** Returns the tasks whose caller has one of the pool's own futures in hand. */
  List<Task> cancellable() {
    return those(task ->
        (task.sort == Sort.OWN_FUTURE || task.sort == Sort.BATCH_ITEM)
            && !isHeld(task)
            && task.outcome != Outcome.REJECTED);
  }

  void cancel(Task task, boolean interrupt) {
    if (task.outcome == null && !(task.started && task.sort == Sort.BATCH_ITEM)) {
      task.interrupted = interrupt && task.started;
      end(task, Outcome.CANCELLED, Reason.NONE);
    }
    settle();
  }

  /** Returns the tasks whose caller waits for room or for the result. */
  List<Task> awaited() {
    return those(task -> isHeld(task) && !onCallers.contains(task));
  }

  void interruptCaller(Task task) {
    if (blocked.contains(task)) {
      end(task, Outcome.REJECTED, Reason.FULL);
    }
    cancel(task, true);
  }

  void pass(Duration time) {
    now = now.plus(time);
    for (Task task : running()) {
      if (isOverdue(task)) {
        abandon(task, Reason.TIMEOUT, settings.interruptOnTimeout());
      }
    }
    settle();
  }

  void reconfigure(PoolProfile changed) {
    settings = changed;
    settle();
  }

  void setPaused(boolean wanted) {
    paused = wanted && !closed;
    settle();
  }

  void close() {
    closed = true;
    List.copyOf(blocked).forEach(task -> end(task, Outcome.REJECTED, Reason.SHUTDOWN));
    setPaused(false);
  }

  void passShutdownDeadline() {
    List.copyOf(waiting).forEach(task -> end(task, Outcome.DROPPED, Reason.SHUTDOWN));
    running().forEach(task -> abandon(task, Reason.SHUTDOWN, true));
    settle();
  }

  private void abandon(Task task, Reason reason, boolean interrupt) {
    task.interrupted |= task.outcome == null && interrupt && onWorkers.contains(task);
    end(task, Outcome.ABANDONED, reason);
  }

  private void end(Task task, Outcome outcome, Reason reason) {
    if (task.outcome == null) {
      task.outcome = outcome;
      task.reason = reason;
      waiting.remove(task);
      blocked.remove(task);
    }
  }

  /** Does whatever the pool does by itself, until nothing is left to do. */
  private void settle() {
    while (true) {
      Task overdue = waiting.stream().filter(this::isOverdue).findFirst().orElse(null);
      int threadsToKeep =
          !waiting.isEmpty() || !(closed || settings.keepAlive().isZero())
              ? settings.maxSize()
              : closed ? 0 : settings.coreSize();
      if (!blocked.isEmpty() && hasRoom()) {
        waiting.add(blocked.remove(0));
      } else if (!waiting.isEmpty() && needsAThread()) {
        threads++;
      } else if (overdue != null) {
        end(overdue, Outcome.DROPPED, Reason.EXPIRED);
      } else if (threads > onWorkers.size() && threads > threadsToKeep) {
        threads--;
      } else if (threads > onWorkers.size() && !waiting.isEmpty() && !paused) {
        mayHaveShed |= mayShed(waiting.get(0));
        start(waiting.get(0));
        onWorkers.add(waiting.remove(0));
      } else {
        return;
      }
    }
  }

  private boolean mayShed(Task next) {
    return next.deadline != null
        && all.stream().anyMatch(task -> isLate(task.reason))
        && waiting.stream()
            .anyMatch(task -> task.deadline == null || task.deadline.compareTo(next.deadline) > 0);
  }

  private static boolean isLate(Reason reason) {
    return reason == Reason.TIMEOUT || reason == Reason.EXPIRED;
  }

  private boolean hasRoom() {
    return onWorkers.size() + waiting.size() < settings.maxSize() + settings.queueCapacity();
  }

  private boolean needsAThread() {
    int withoutAThread = onWorkers.size() + waiting.size() - threads;
    boolean queues =
        settings.growth() == Growth.QUEUE_FIRST && threads > 0 && threads >= settings.coreSize();
    return threads < settings.maxSize() && withoutAThread > (queues ? settings.queueCapacity() : 0);
  }

  private boolean isOverdue(Task task) {
    return task.deadline != null && now.compareTo(task.deadline) >= 0;
  }

  private boolean isHeld(Task task) {
    return blocked.contains(task)
        || onCallers.contains(task)
        || (task.sort == Sort.AWAITED && task.outcome == null);
  }

  private int held() {
    return those(this::isHeld).size();
  }

  private List<Task> those(Predicate<Task> which) {
    return all.stream().filter(which).toList();
  }

  View view() {
    Map<String, Long> outcomes = new TreeMap<>();
    for (Task task : those(task -> task.outcome != null)) {
      outcomes.merge(task.outcome + " " + task.reason, 1L, Long::sum);
    }
    return new View(
        all.stream().map(task -> line(task.started, task.interrupted, seenOf(task))).toList(),
        outcomes,
        all.size(),
        those(task -> task.outcome != null && task.reason != Reason.NONE).size(),
        threads,
        onWorkers.size(),
        waiting.size(),
        held());
  }

  static String line(boolean started, boolean interrupted, String seen) {
    return (started ? "started, " : "") + (interrupted ? "interrupted, " : "") + seen;
  }

  /** Returns what the task's caller knows of it. */
  private String seenOf(Task task) {
    if (isHeld(task)) {
      return "held";
    } else if (task.outcome == Outcome.REJECTED) {
      return "lost " + task.reason;
    } else if (task.sort == Sort.NO_FUTURE) {
      return "returned";
    } else if (task.sort == Sort.FOREIGN_STAGE || task.outcome == null) {
      return task.ending == null ? "pending" : task.ending;
    } else if (task.outcome == Outcome.COMPLETED || task.outcome == Outcome.FAILED) {
      return task.ending;
    } else if (task.outcome == Outcome.CANCELLED || task.sort == Sort.FOREIGN_FUTURE) {
      return "cancelled";
    }
    return isLate(task.reason) ? "timed out" : "lost " + task.reason;
  }
}
