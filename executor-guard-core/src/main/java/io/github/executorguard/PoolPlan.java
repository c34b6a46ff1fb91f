package io.github.executorguard;

import static io.github.executorguard.Figures.number;
import static io.github.executorguard.Figures.time;

import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Rejection;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.sizing.Sizing;
import java.time.Duration;
import java.util.OptionalInt;

/**
 * A pool as the checks see it: its settings, and how the application calls it.
 *
 * @param maxHeldCallers the limit in force, whether set or defaulted
 */
public record PoolPlan(PoolProfile profile, Callers callers, OptionalInt maxHeldCallers) {
  /** Such a capacity is written to mean no limit: the service is long down when it is reached. */
  private static final int UNBOUNDED = 1_000_000;

  /** Whether those who submit to a pool wait for the result, as {@code @Guarded} callers do. */
  public enum Callers {
    NONE_WAIT,
    SOME_WAIT,
    ALL_WAIT
  }

  /** Returns the plan of a pool whose callers do not wait for results. */
  public static PoolPlan of(PoolProfile profile) {
    Integer limit = profile.maxHeldCallers();
    return new PoolPlan(
        profile, Callers.NONE_WAIT, limit == null ? OptionalInt.empty() : OptionalInt.of(limit));
  }

  /** Returns one line with the admission ranges, the policy and, if declared, the throughput. */
  public String describe() {
    Duration timeout = profile.timeout();
    return "Pool '%s' %s/%s/%s: %s (rejection %s%s)%s."
        .formatted(
            profile.name(),
            profile.coreSize(),
            profile.maxSize(),
            profile.queueCapacity(),
            AdmissionRanges.of(profile),
            profile.settings().get("rejection"),
            timeout == null ? "" : ", timeout " + time(timeout),
            describeThroughput());
  }

  private String describeThroughput() {
    Workload workload = profile.workload();
    Duration latency = workload.latency();
    if (latency == null) {
      return "";
    }
    double onCore = Sizing.throughput(coreThreads(), latency);
    double onMax = Sizing.throughput(profile.maxSize(), latency);
    String line =
        "; at %s a task it does %s a second on core and %s on max"
            .formatted(time(latency), number(onCore), number(onMax));
    Double rate = workload.rate();
    if (rate != null && rate > onCore && rate <= onMax && growsBehindQueue()) {
      line += ", so " + number(rate) + " a second is carried only once the queue has filled";
    }
    Duration compute = workload.computeTime();
    if (compute != null) {
      int cores = Runtime.getRuntime().availableProcessors();
      line +=
          "; %s threads keep the %s cores busy"
              .formatted(Sizing.threadsForCores(cores, latency.minus(compute), compute), cores);
    }
    return line;
  }

  int coreThreads() {
    return Math.max(1, profile.coreSize());
  }

  boolean growsBehindQueue() {
    return profile.growth() == Growth.QUEUE_FIRST
        && profile.maxSize() > coreThreads()
        && profile.queueCapacity() > 0;
  }

  boolean isUnbounded() {
    return profile.queueCapacity() >= UNBOUNDED;
  }

  /** Returns the most tasks that can be unfinished at once. A caller who waits has only one. */
  long mostTasks() {
    long room = (long) profile.maxSize() + profile.queueCapacity();
    return callers == Callers.ALL_WAIT ? Math.min(room, callerLimit()) : room;
  }

  /** Returns the most threads that can ever be busy. */
  int mostThreads() {
    long grown = profile.maxSize();
    if (growsBehindQueue()) {
      grown = Math.max(coreThreads(), isUnbounded() ? 0 : mostTasks() - profile.queueCapacity());
    }
    return (int) Math.min(grown, mostTasks());
  }

  /** Returns the most callers that the pool can hold at once. */
  long mostHeldCallers() {
    if (profile.rejection() == Rejection.BLOCK || profile.rejection() == Rejection.CALLER_RUNS) {
      return callerLimit();
    }
    return callers == Callers.NONE_WAIT ? 0 : Math.min(callerLimit(), mostTasks());
  }

  private long callerLimit() {
    return maxHeldCallers.orElse(Integer.MAX_VALUE);
  }
}
