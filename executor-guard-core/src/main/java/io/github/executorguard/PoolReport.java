package io.github.executorguard;

import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import java.util.List;
import java.util.Map;

/**
 * What a pool has been doing, what state that puts it in, and what sizes it calls for. Immutable.
 *
 * @param counts since the pool was created: {@code submitted}, {@code saturated} and each outcome
 * @param losses since then, the tasks lost for each reason that has occurred
 * @param recent the last ten seconds, or the pool's life if that is shorter
 * @param lastMinute likewise
 * @param methods since the pool was created, with the most thread time first; that includes running
 *     tasks
 * @param keys in a fair or ordered pool, the few keys that hold the most of the threads and the
 *     queue
 */
public record PoolReport(
    Diagnosis diagnosis,
    Recommendation recommendation,
    Limit limit,
    Map<String, Long> counts,
    Map<String, Long> losses,
    Activity recent,
    Activity lastMinute,
    List<MethodUsage> methods,
    List<KeyUsage> keys) {

  /** How many tasks may run at once just now, and a sentence that says why. */
  public record Limit(int tasks, String summary) {}

  /**
   * The load over a stretch of time.
   *
   * @param submittedPerSecond refused tasks included
   * @param finishedPerSecond the tasks whose run ended, in whatever way
   * @param lostPerSecond the tasks rejected, dropped or abandoned
   * @param waitTime how long the finished tasks had waited
   * @param runTime how long they ran
   */
  public record Activity(
      double seconds,
      double submittedPerSecond,
      double finishedPerSecond,
      double failedPerSecond,
      double lostPerSecond,
      int peakActive,
      int peakQueued,
      Times waitTime,
      Times runTime) {}

  /** Durations, all 0 if there were none. A percentile is within an eighth of the true one. */
  public record Times(double meanMillis, double p50Millis, double p95Millis, double p99Millis) {}

  /** One method's or named task's use of the workers. Shares are from 0 to 1. */
  public record MethodUsage(
      String name, long calls, double callShare, double threadSeconds, double threadTimeShare) {}

  /** One key that has work. Its thread time is counted from when the pool last forgot it. */
  public record KeyUsage(String key, int running, int queued, double threadSeconds) {}

  /** Reports on a pool. Holds the pool's lock only to copy figures. */
  public static PoolReport of(GuardedExecutor pool) {
    return ThreadPoolExecutorView.engineOf(pool).report(pool.snapshot());
  }
}
