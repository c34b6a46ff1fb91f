package io.github.executorguard.operations;

import io.github.executorguard.Finding;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.InvalidSettingException;
import io.github.executorguard.PoolProfile;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The one way by which the endpoint and a refresh change pools, so that they take turns. */
final class LiveChanges {
  private final Inspector inspector;

  LiveChanges(Inspector inspector) {
    this.inspector = inspector;
  }

  /**
   * Changes all these pools or none. A finding that results is logged and stops nothing, whatever
   * the checks' mode: in an incident the operator decides.
   *
   * @throws InvalidSettingException if a change would leave its pool invalid
   */
  synchronized void apply(Map<GuardedExecutor, Consumer<PoolProfile.Builder>> changes) {
    changes.forEach(
        (pool, change) -> {
          PoolProfile.Builder trial = pool.profile().toBuilder();
          change.accept(trial);
          PoolProfile unused = trial.build();
        });
    List<Finding> before = inspector.findings();
    changes.forEach(GuardedExecutor::reconfigure);
    inspector.warnOfFindingsBeyond(before);
  }
}
