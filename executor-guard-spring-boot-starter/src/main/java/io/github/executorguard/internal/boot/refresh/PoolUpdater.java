package io.github.executorguard.internal.boot.refresh;

import io.github.executorguard.Finding;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.boot.checks.CheckRunner;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Applies changes from the endpoint and from a refresh, one at a time. */
public final class PoolUpdater {
  private final CheckRunner checks;

  public PoolUpdater(CheckRunner checks) {
    this.checks = checks;
  }

  /**
   * Changes all these pools or none. New findings are only logged, even under {@code checks: fail},
   * so that an operator can act during an incident.
   *
   * @throws InvalidSettingException if a change would leave its pool invalid
   */
  public synchronized void apply(Map<GuardedExecutor, Consumer<PoolProfile.Builder>> changes) {
    changes.forEach((pool, change) -> {
      PoolProfile.Builder trial = pool.profile().toBuilder();
      change.accept(trial);
      var _ = trial.build();
    });
    List<Finding> before = checks.findings();
    changes.forEach(GuardedExecutor::reconfigure);
    checks.logNewFindings(before);
  }
}
