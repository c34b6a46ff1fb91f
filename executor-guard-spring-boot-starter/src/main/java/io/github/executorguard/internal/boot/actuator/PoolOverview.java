package io.github.executorguard.internal.boot.actuator;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.Finding;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolReport;
import io.github.executorguard.internal.boot.actuator.PoolDescriptor.Gauges;
import io.github.executorguard.internal.boot.actuator.PoolDescriptor.LiveSettings;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogFigures;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of a {@link PoolDescriptor} that is cheap enough to poll for every pool. */
public record PoolOverview(
    String name,
    Diagnosis diagnosis,
    List<Finding> findings,
    LiveSettings settings,
    Gauges gauges,
    Map<String, Long> counts,
    PoolReport.Activity recent,
    @Nullable BacklogFigures durable) {

  static PoolOverview of(
      GuardedExecutor pool, List<Finding> allFindings, @Nullable BacklogFigures durable) {
    String name = pool.profile().name();
    PoolReport report = PoolReport.of(pool);
    return new PoolOverview(
        name,
        report.diagnosis(),
        allFindings.stream().filter(finding -> finding.pools().contains(name)).toList(),
        LiveSettings.of(pool.profile()),
        Gauges.of(pool.snapshot()),
        report.counts(),
        report.recent(),
        durable);
  }
}
