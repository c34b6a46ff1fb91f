package io.github.executorguard.internal.metrics;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.internal.dispatch.RunningTasks;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.Worker;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.logging.UserCode;
import io.github.executorguard.internal.stats.TaskUsage;
import io.micrometer.core.instrument.Timer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** Records how long tasks wait and run: in each bound registry's timers, and by task name. */
public final class TaskTimings {
  /** The most task names that a pool tells apart. Each is a time series, so they must be few. */
  public static final int MAX_NAMES = 100;

  static final String OTHER = "other";

  /** One registry's timers, and how it registers the counter of a new task name. */
  record RegistryMeters(Timer waits, Timer runs, BiConsumer<String, TaskUsage> onNewName) {}

  private final Map<String, TaskUsage> byName = new ConcurrentHashMap<>();
  private volatile RegistryMeters[] registries = {};

  synchronized void add(RegistryMeters meters) {
    RegistryMeters[] more = Arrays.copyOf(registries, registries.length + 1);
    more[registries.length] = meters;
    registries = more;
    byName.forEach(meters.onNewName());
  }

  public Map<String, TaskUsage.Total> totals(RunningTasks running) {
    Map<String, TaskUsage.Total> totals = new HashMap<>();
    byName.forEach((name, usage) -> totals.put(name, running.totalOf(usage)));
    return totals;
  }

  public void recordStart(Worker worker, Task first) {
    requireNonNull(worker.entry()).begin(first, worker.isCaller() ? null : usage(first.name()));
    for (RegistryMeters meters : registries) {
      for (Task task = first; task != null; task = task.nextInBatch()) {
        record(meters.waits(), first.startedAt() - task.submittedAt());
      }
    }
  }

  public void recordEnd(Worker worker, Task first, long nanos) {
    RunningTasks.Entry entry = worker.entry();
    if (entry != null) {
      entry.end(nanos);
    }
    for (RegistryMeters meters : registries) {
      for (Task task = first; task != null; task = task.nextInBatch()) {
        record(meters.runs(), nanos);
      }
    }
  }

  public void recordSynchronous(Worker worker, Task task, long nanos) {
    usage(task.name()).record(nanos);
    recordEnd(worker, task, nanos);
  }

  private static void record(Timer timer, long nanos) {
    try {
      timer.record(Math.max(0, nanos), TimeUnit.NANOSECONDS);
    } catch (Throwable e) {
      PoolLog.error("A timer threw", e);
    }
  }

  private TaskUsage usage(String name) {
    TaskUsage usage = byName.get(name);
    if (usage == null && byName.size() > MAX_NAMES) {
      usage = byName.get(OTHER);
    }
    return usage != null ? usage : addName(name);
  }

  private TaskUsage addName(String wanted) {
    TaskUsage usage = new TaskUsage();
    String name;
    RegistryMeters[] toTell;
    synchronized (this) {
      name = byName.size() < MAX_NAMES || byName.containsKey(wanted) ? wanted : OTHER;
      TaskUsage existing = byName.putIfAbsent(name, usage);
      if (existing != null) {
        return existing;
      }
      toTell = registries;
    }
    for (RegistryMeters meters : toTell) {
      UserCode.runSafely("Registering a meter", () -> meters.onNewName().accept(name, usage));
    }
    return usage;
  }
}
