package io.github.executorguard.internal.diagnosis;

import static io.github.executorguard.internal.text.Quantities.time;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.internal.stats.RunSample;
import io.github.executorguard.internal.text.Text;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Decides how long a task must run to count as stuck. */
public record StuckRule(PoolProfile profile, Baseline usual) {
  /** Used before any task has ended. It is a common client timeout. */
  static final int SECONDS_IF_UNKNOWN = 30;

  /** Returns a run time that few tasks exceed, as measured or declared; 0 if neither. */
  double longRunNanos() {
    Workload workload = profile.workload();
    double declared =
        Stream.of(workload.latency(), workload.p95Latency())
            .filter(Objects::nonNull)
            .mapToLong(Duration::toNanos)
            .max()
            .orElse(0);
    // Tasks that take no measurable time are still known.
    double measured = usual.weight() > 0 ? Math.max(1, usual.longRunNanos()) : 0;
    return Math.max(declared, measured);
  }

  /** Returns the stuck tasks, oldest first. A method that is always slow is allowed its time. */
  public List<RunSample> stuckAmong(List<RunSample> running) {
    double longRun = longRunNanos();
    return running.stream()
        .filter(run -> {
          double known = Math.max(longRun, run.usualNanos());
          double limit = known == 0 ? limitIfUnknown() : Baseline.stallNanos(known);
          return !run.mayBeLoop() && (double) run.nanos() >= limit;
        })
        .sorted(Comparator.comparingLong(RunSample::nanos).reversed())
        .toList();
  }

  private double limitIfUnknown() {
    Duration timeout = profile.timeout();
    double usualLimit = SECONDS_IF_UNKNOWN * 1e9;
    return timeout == null
        ? usualLimit
        : Math.min(usualLimit, Baseline.stallNanos((double) timeout.toNanos()));
  }

  /** Names the oldest of some stuck tasks, in a sentence with no full stop. */
  public static String describe(List<RunSample> stuck) {
    RunSample oldest = stuck.getFirst();
    return "%s %s%s, which has run for %s on thread %s"
        .formatted(
            stuck.size() == 1
                ? "One task is stuck:"
                : stuck.size() + " tasks are stuck. The oldest is",
            Text.oneLine(oldest.name()),
            oldest.key().equals(oldest.name()) ? "" : " (key '" + Text.oneLine(oldest.key()) + "')",
            time((double) oldest.nanos()),
            Text.oneLine(oldest.thread().getName()));
  }
}
