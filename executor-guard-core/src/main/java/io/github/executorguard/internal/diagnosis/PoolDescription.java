package io.github.executorguard.internal.diagnosis;

import static io.github.executorguard.internal.text.Quantities.number;
import static io.github.executorguard.internal.text.Quantities.time;

import io.github.executorguard.AdmissionRanges;
import io.github.executorguard.PoolPlan;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolProfile.Growth;
import io.github.executorguard.PoolProfile.Workload;
import io.github.executorguard.sizing.Sizing;
import java.time.Duration;

/** The line that describes a pool at start-up. */
public final class PoolDescription {
  private PoolDescription() {}

  public static String of(PoolPlan plan) {
    PoolProfile profile = plan.profile();
    Duration timeout = profile.timeout();
    return "Pool '%s' %s/%s/%s: %s (rejection %s%s)%s%s."
        .formatted(
            profile.name(),
            profile.coreSize(),
            profile.maxSize(),
            profile.queueCapacity(),
            AdmissionRanges.of(profile),
            profile.settings().get("rejection"),
            timeout == null ? "" : ", timeout " + time(timeout),
            profile.growth() == Growth.ADAPTIVE
                ? "; it finds how many extra threads help, and the other tasks wait"
                : "",
            describeThroughput(new PlanCapacity(plan)));
  }

  private static String describeThroughput(PlanCapacity pool) {
    PoolProfile profile = pool.profile();
    Workload workload = profile.workload();
    Duration latency = workload.latency();
    if (latency == null) {
      return "";
    }
    double onCore = Sizing.throughput(pool.coreThreads(), latency);
    double onMax = Sizing.throughput(profile.maxSize(), latency);
    String line =
        "; at %s a task it does %s a second on core and %s on max"
            .formatted(time(latency), number(onCore), number(onMax));
    Double rate = workload.rate();
    if (rate != null && rate > onCore && rate <= onMax && pool.growsBehindQueue()) {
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
}
