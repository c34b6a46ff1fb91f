package io.github.executorguard.internal.boot.actuator;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.AdmissionRanges;
import io.github.executorguard.Diagnosis;
import io.github.executorguard.Finding;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolReport;
import io.github.executorguard.PoolSnapshot;
import io.github.executorguard.Recommendation;
import io.github.executorguard.RunningTask;
import io.github.executorguard.internal.boot.checks.CheckRunner;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogFigures;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * One pool, as the endpoint's JSON.
 *
 * @param settings those that a POST can change, in the form that it takes
 * @param durable its stored calls, if it has {@code @Durable} methods
 * @param profile every setting in force, as a configuration file would have it
 */
public record PoolDescriptor(
    String name,
    Diagnosis diagnosis,
    Recommendation recommendation,
    PoolReport.Limit limit,
    List<Finding> findings,
    LiveSettings settings,
    String admission,
    Gauges gauges,
    Map<String, Long> counts,
    Map<String, Long> losses,
    PoolReport.Activity recent,
    PoolReport.Activity lastMinute,
    List<PoolReport.MethodUsage> methods,
    List<PoolReport.KeyUsage> keys,
    List<RunningTask> running,
    @Nullable BacklogFigures durable,
    Map<String, String> profile)
    implements OperationResponseBody {

  public record LiveSettings(int coreSize, int maxSize, int queueCapacity, String timeout) {
    static LiveSettings of(PoolProfile profile) {
      return new LiveSettings(
          profile.coreSize(),
          profile.maxSize(),
          profile.queueCapacity(),
          requireNonNull(profile.settings().get("timeout")));
    }
  }

  public record Gauges(
      int threads, int active, int queued, int heldCallers, @Nullable Integer maxHeldCallers) {
    static Gauges of(PoolSnapshot now) {
      OptionalInt limit = now.maxHeldCallers();
      return new Gauges(
          now.threads(),
          now.active(),
          now.queued(),
          now.heldCallers(),
          limit.isPresent() ? limit.getAsInt() : null);
    }
  }

  public static PoolDescriptor of(
      GuardedExecutor pool, CheckRunner checks, @Nullable BacklogFigures durable) {
    PoolProfile profile = pool.profile();
    PoolReport report = PoolReport.of(pool);
    return new PoolDescriptor(
        profile.name(),
        report.diagnosis(),
        withWarnings(report.recommendation(), pool, checks),
        report.limit(),
        checks.findings().stream()
            .filter(finding -> finding.pools().contains(profile.name()))
            .toList(),
        LiveSettings.of(profile),
        AdmissionRanges.of(profile).toString(),
        Gauges.of(pool.snapshot()),
        report.counts(),
        report.losses(),
        report.recent(),
        report.lastMinute(),
        report.methods(),
        report.keys(),
        RunningTask.longestOf(pool),
        durable,
        profile.settings());
  }

  /** Adds the findings that the recommended sizes would cause, such as too few connections. */
  private static Recommendation withWarnings(
      Recommendation measured, GuardedExecutor pool, CheckRunner checks) {
    Recommendation.Sizes sizes = measured.sizes();
    if (sizes == null) {
      return measured;
    }
    StringBuilder summary = new StringBuilder(measured.summary());
    for (Finding finding : checks.findingsAddedBy(pool, sizes)) {
      summary.append(" With those sizes: [%s] %s".formatted(finding.id(), finding.problem()));
    }
    return new Recommendation(sizes, summary.toString());
  }
}
