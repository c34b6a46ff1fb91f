package io.github.executorguard;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Fails tasks when their time is up. A pool has one alarm, set for its nearest deadline. A new
 * task's deadline is nearly always later than that, so timing it costs one comparison, and an idle
 * pool has no alarm. The pool's lock guards this.
 */
final class Deadlines {
  /** Deadlines that fall closer together than this are served by one ring of the alarm. */
  private static final long RESOLUTION = TimeUnit.MILLISECONDS.toNanos(1);

  private static final long SOON = TimeUnit.MILLISECONDS.toNanos(20);

  /** The most tasks that expire in one hold of the lock. */
  private static final int MOST_AT_ONCE = 1024;

  private final PoolLock lock;
  private final TaskQueue queue;
  private final Crew crew;
  private final Settlement settlement;
  private final Effects effects;
  private final LongSupplier clock;
  private final Runnable onAlarm;

  private boolean armed;
  private boolean soon;
  private long alarmAt;

  Deadlines(
      PoolLock lock,
      TaskQueue queue,
      Crew crew,
      Settlement settlement,
      Effects effects,
      LongSupplier clock,
      Runnable onAlarm) {
    this.lock = lock;
    this.queue = queue;
    this.crew = crew;
    this.settlement = settlement;
    this.effects = effects;
    this.clock = clock;
    this.onAlarm = onAlarm;
  }

  void watch(Envelope envelope) {
    if (envelope.isTimed()) {
      ringBy(envelope.deadline());
    }
  }

  /** Makes sure that the alarm rings within a few milliseconds. */
  void ringSoon() {
    if (!soon) {
      soon = true;
      ringBy(clock.getAsLong() + SOON);
    }
  }

  /** Makes sure that the alarm rings no later than this. */
  private void ringBy(long time) {
    if (!armed || time - alarmAt < 0) {
      armed = true;
      alarmAt = time;
      lock.defer(() -> schedule(time));
    }
  }

  private void schedule(long time) {
    Runnable ring =
        () -> {
          if (disarm(time)) {
            onAlarm.run();
          }
        };
    if (!effects.schedule(ring, time - clock.getAsLong())) {
      disarm(time);
    }
  }

  /** Returns false if an earlier alarm has replaced the one for this time. */
  private boolean disarm(long time) {
    lock.lock();
    try {
      boolean current = armed && alarmAt == time;
      armed &= !current;
      soon &= !current;
      return current;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Settles tasks whose deadline has passed, and sets the alarm for the next. Returns false if it
   * stopped short, to let others have the lock.
   */
  boolean expire(long now, boolean interrupt) {
    long nearest = Long.MAX_VALUE;
    for (Worker worker : crew.running()) {
      long left = worker.task == null ? Long.MAX_VALUE : worker.task.timeLeft(now);
      if (left <= 0) {
        settlement.abandon(worker, Fate.TIMED_OUT, interrupt, now);
      } else {
        nearest = Math.min(nearest, left);
      }
    }
    Envelope urgent = queue.mostUrgent();
    for (int i = 0; i < MOST_AT_ONCE && urgent != null && urgent.timeLeft(now) <= 0; i++) {
      settlement.drop(urgent, Fate.EXPIRED, now);
      urgent = queue.mostUrgent();
    }
    nearest = Math.min(nearest, urgent == null ? Long.MAX_VALUE : urgent.timeLeft(now));
    if (nearest > 0 && nearest != Long.MAX_VALUE) {
      ringBy(now + Math.max(nearest, RESOLUTION));
    }
    return nearest > 0;
  }
}
