package io.github.executorguard;

import io.github.executorguard.internal.diagnosis.PoolDescription;
import java.util.OptionalInt;

/**
 * A pool as the checks see it: its settings, and how the application calls it.
 *
 * @param maxHeldCallers the limit in force, whether set or defaulted
 */
public record PoolPlan(PoolProfile profile, Callers callers, OptionalInt maxHeldCallers) {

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
    return PoolDescription.of(this);
  }
}
