package io.github.executorguard.internal.diagnosis;

import io.github.executorguard.PoolPlan;
import io.github.executorguard.PoolPlan.Callers;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.settings.Bounds;

/** How many tasks, threads and callers a pool can really have, given how it is called. */
record PlanCapacity(PoolPlan plan) {
  /** A queue this long is meant as unbounded: the service fails long before it fills. */
  private static final int UNBOUNDED = 1_000_000;

  PoolProfile profile() {
    return plan.profile();
  }

  int coreThreads() {
    return Bounds.coreThreads(profile());
  }

  /** Returns whether some threads start only when the queue is full. */
  boolean growsBehindQueue() {
    return Bounds.threadsBeforeQueue(profile()) < profile().maxSize();
  }

  boolean isUnbounded() {
    return profile().queueCapacity() >= UNBOUNDED;
  }

  /** Returns the most tasks that can be unfinished at once. A caller who waits has only one. */
  long maxTasks() {
    long capacity = Bounds.capacity(profile());
    return plan.callers() == Callers.ALL_WAIT ? Math.min(capacity, callerLimit()) : capacity;
  }

  int maxBusyThreads() {
    long tasks = isUnbounded() ? Math.min(maxTasks(), profile().queueCapacity()) : maxTasks();
    return Bounds.threadsFor(profile(), tasks);
  }

  long maxHeldCallers() {
    if (Bounds.holdsCallersWhenFull(profile())) {
      return callerLimit();
    }
    return plan.callers() == Callers.NONE_WAIT ? 0 : Math.min(callerLimit(), maxTasks());
  }

  private long callerLimit() {
    return plan.maxHeldCallers().orElse(Integer.MAX_VALUE);
  }
}
