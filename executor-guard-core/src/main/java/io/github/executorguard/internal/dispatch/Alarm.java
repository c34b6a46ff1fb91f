package io.github.executorguard.internal.dispatch;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The earliest time at which the timer must look at the pool: for a deadline, a slow callback, or a
 * step that failed and must be tried again. A new task's deadline is nearly always later than that
 * time, so it costs one comparison. The pool's lock guards this.
 */
final class Alarm {
  /** Short for a task that waits, but long enough for an ordinary callback to end. */
  private static final long SOON = TimeUnit.MILLISECONDS.toNanos(20);

  private final LongSupplier clock;
  private final AfterUnlock afterUnlock;
  private boolean set;
  private boolean setForSoon;
  private long time;

  Alarm(LongSupplier clock, AfterUnlock afterUnlock) {
    this.clock = clock;
    this.afterUnlock = afterUnlock;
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
      afterUnlock.wakeTimer();
    }
  }

  long timeLeft(long now) {
    return set ? Math.max(0, time - now) : Long.MAX_VALUE;
  }

  void unset() {
    set = false;
    setForSoon = false;
  }
}
