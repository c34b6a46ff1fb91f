package io.github.executorguard;

import io.github.executorguard.internal.settings.Bounds;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where each task goes when tasks arrive and none finishes, counting from 1.
 *
 * @param core the tasks that start on core threads; a pool with no core size starts one all the
 *     same
 * @param queued the tasks that wait
 * @param extra the tasks that start on threads above the core size
 * @param firstRefused the first task that meets the rejection policy
 */
public record AdmissionRanges(Range core, Range queued, Range extra, long firstRefused) {

  /** The tasks from {@code first} to {@code last}, both included. */
  public record Range(long first, long last) {
    /** Returns whether no task goes this way. */
    public boolean isEmpty() {
      return last < first;
    }

    @Override
    public String toString() {
      return isEmpty() ? "none" : first == last ? Long.toString(first) : first + "-" + last;
    }
  }

  /** Returns the ranges of a pool with these settings. */
  public static AdmissionRanges of(PoolProfile profile) {
    long core = Bounds.coreThreads(profile);
    long last = Bounds.capacity(profile);
    long beforeQueue = Bounds.threadsBeforeQueue(profile);
    Range queued = new Range(beforeQueue + 1, beforeQueue + profile.queueCapacity());
    Range extra =
        beforeQueue > core ? new Range(core + 1, beforeQueue) : new Range(queued.last() + 1, last);
    return new AdmissionRanges(new Range(1, core), queued, extra, last + 1);
  }

  /** Returns, for example, "tasks 1-2 on core threads, 3-102 queued, 103 refused". */
  @Override
  public String toString() {
    return Stream.of(
            Map.entry(core, " on core threads"),
            Map.entry(queued, " queued"),
            Map.entry(extra, " on extra threads"))
        .filter(way -> !way.getKey().isEmpty())
        .sorted(Comparator.comparingLong(way -> way.getKey().first()))
        .map(way -> way.getKey() + way.getValue())
        .collect(
            Collectors.joining(
                ", ", core.last() == 1 ? "task " : "tasks ", ", " + firstRefused + " refused"));
  }
}
