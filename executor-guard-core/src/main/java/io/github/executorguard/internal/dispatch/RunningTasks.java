package io.github.executorguard.internal.dispatch;

import io.github.executorguard.internal.stats.RunSample;
import io.github.executorguard.internal.stats.TaskUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What each of a pool's threads is running, for those who watch the pool. Thread-safe, and takes no
 * lock. A task pays two ordered writes.
 */
public final class RunningTasks {
  /** One worker's entry. Only its own thread writes it. */
  public static final class Entry {
    private final Thread thread = Thread.currentThread();
    private final AtomicReference<@Nullable Task> task = new AtomicReference<>();
    private @Nullable TaskUsage usage;

    /** Shows the task. Its time is added to the usage, if there is one. */
    public void begin(Task started, @Nullable TaskUsage chargedTo) {
      usage = chargedTo;
      task.setRelease(started);
    }

    /** Hides the task before it adds the time, so that a reader never counts that twice. */
    public void end(long runNanos) {
      task.setRelease(null);
      if (usage != null) {
        usage.record(runNanos);
        usage = null;
      }
    }
  }

  private final Set<Entry> entries = ConcurrentHashMap.newKeySet();
  private final LongSupplier clock;

  RunningTasks(LongSupplier clock) {
    this.clock = clock;
  }

  /** Adds an entry for the current thread. */
  Entry add() {
    Entry entry = new Entry();
    entries.add(entry);
    return entry;
  }

  void remove(Entry entry) {
    entries.remove(entry);
  }

  public List<RunSample> sample() {
    long now = clock.getAsLong();
    List<RunSample> running = new ArrayList<>();
    for (Entry entry : entries) {
      Task task = entry.task.get();
      TaskUsage usage = entry.usage;
      if (task != null) {
        running.add(
            new RunSample(
                task.name(),
                task.key(),
                entry.thread,
                task.startedAt(),
                Math.max(0, now - task.startedAt()),
                usage == null ? 0 : usage.meanNanos(),
                task.mayBeLoop()));
      }
    }
    return running;
  }

  /** Returns the usage, with the time of its running tasks. */
  @SuppressWarnings("ReferenceEquality") // there is one usage for each name
  public TaskUsage.Total totalOf(TaskUsage usage) {
    long nanos = usage.endedNanos();
    long now = clock.getAsLong();
    for (Entry entry : entries) {
      Task task = entry.task.get();
      if (task != null && entry.usage == usage && entry.task.get() == task) {
        nanos += Math.max(0, now - task.startedAt());
      }
    }
    return usage.totalOf(nanos);
  }
}
