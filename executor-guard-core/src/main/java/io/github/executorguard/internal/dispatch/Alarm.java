package io.github.executorguard.internal.dispatch;

import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * A pool's one alarm, set for the earliest time at which something must be checked: a deadline, a
 * slow callback or a failed thread start. A new task's deadline is nearly always later than that
 * time, so it costs one comparison. An idle pool has no alarm. The pool's lock guards this.
 */
final class Alarm {
  /** Short for a task that waits, but long enough for an ordinary callback to end. */
  private static final long SOON = TimeUnit.MILLISECONDS.toNanos(20);

  private final LongSupplier clock;
  private final LongConsumer scheduler;
  private boolean set;
  private boolean setForSoon;
  private long time;

  /** The scheduler is given each time for which the alarm is set. */
  Alarm(LongSupplier clock, LongConsumer scheduler) {
    this.clock = clock;
    this.scheduler = scheduler;
  }

  /** Makes sure that the alarm rings within a few milliseconds. */
  void ringSoon() {
    if (!setForSoon) {
      setForSoon = true;
      ringBy(clock.getAsLong() + SOON);
    }
  }

  /** Makes sure that the alarm rings no later than this. */
  void ringBy(long latest) {
    if (!set || latest - time < 0) {
      set = true;
      time = latest;
      scheduler.accept(latest);
    }
  }

  /** Unsets the alarm for this time. Returns false if an earlier one has replaced it. */
  boolean unset(long scheduledFor) {
    boolean current = set && time == scheduledFor;
    set &= !current;
    setForSoon &= !current;
    return current;
  }
}
