package io.github.executorguard.internal.boot.durable.execution;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.internal.boot.settings.GlobalProperties.DurableProperties;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Decides how many rows to claim and when, and when a claimed row may start. db-scheduler's own
 * limits are fixed, so they could follow neither a resize nor the pace of the work. Quick work is
 * claimed ahead, so that workers do not wait for the database. Slow work is not, so that other
 * instances get their share.
 *
 * <pre>
 *   held: from the claim until the row is removed or let go
 *   running: from its start until the attempt has an outcome and has left its thread
 * </pre>
 *
 * <p>This object's monitor guards all fields. No statement is made under it.
 */
final class ClaimLimiter {
  /** Larger claims measured no faster. */
  private static final int MAX_AHEAD = 128;

  /** The work to claim ahead: many times a claim's round trip. */
  private static final long AHEAD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** db-scheduler reads a dead instance's rows all at once, with their payloads. */
  private static final long MAX_AHEAD_BYTES = 32L << 20;

  /** What a pool may run just now: none while it is stopped or closing. */
  record Capacity(int attempts, int connections) {}

  private final Supplier<Capacity> capacity;
  private final Runnable poll;
  private final long restNanos;
  private final long maxAhead;

  @GuardedBy("this")
  private int held;

  @GuardedBy("this")
  private int running;

  @GuardedBy("this")
  private int runningWithConnection;

  @GuardedBy("this")
  private boolean suspectRunning;

  @GuardedBy("this")
  private boolean moreMayBeDue;

  @GuardedBy("this")
  private long restUntil = System.nanoTime();

  /** The rows that the latest poll asked for and has not yet brought. */
  @GuardedBy("this")
  private int expected;

  /** A moving average of the attempts' run times; 0 while there is nothing to go by. */
  @GuardedBy("this")
  private long typicalNanos;

  ClaimLimiter(Supplier<Capacity> capacity, DurableProperties settings, Runnable poll) {
    this.capacity = capacity;
    this.poll = poll;
    this.restNanos = settings.pollInterval().toNanos();
    this.maxAhead = Math.min(MAX_AHEAD, MAX_AHEAD_BYTES / settings.maxPayloadSize().toBytes());
  }

  /** Returns how many rows this poll is to claim. */
  synchronized int beginPoll() {
    notifyAll(); // the pool may have been resized
    expected = room(capacity.get().attempts());
    moreMayBeDue = expected == 0;
    return expected;
  }

  synchronized void claimed() {
    held++;
    if (--expected == 0) {
      workIsDue();
    }
  }

  synchronized void stillHeld() {
    held++;
  }

  synchronized void letGo() {
    held--;
    pollIfWorthwhile();
  }

  synchronized void workIsDue() {
    moreMayBeDue = true;
    pollIfWorthwhile();
  }

  /** Stops claiming for a poll interval, since the next row would fare no better than the last. */
  synchronized void rest() {
    restUntil = System.nanoTime() + restNanos;
    notifyAll();
  }

  /**
   * Waits until an attempt may start. {@link #finished} must follow, unless this returns false: the
   * row is then to be handed back. Suspects take turns, so that only the guilty one is blamed.
   */
  synchronized boolean awaitTurn(Attempt attempt, Instant deadline) throws InterruptedException {
    for (Capacity now = capacity.get(); now.attempts() > 0 && !isResting(); now = capacity.get()) {
      if (running < now.attempts()
          && !(attempt.holdsConnection && runningWithConnection >= now.connections())
          && !(attempt.suspect && suspectRunning)) {
        running++;
        runningWithConnection += attempt.holdsConnection ? 1 : 0;
        suspectRunning |= attempt.suspect;
        return true;
      }
      long millis = Duration.between(Instant.now(), deadline).toMillis();
      if (millis <= 0) {
        typicalNanos = 0; // the work has turned slow
        moreMayBeDue = true;
        return false;
      }
      wait(millis);
    }
    return false;
  }

  /** The run time is 0 if the method did not begin. */
  synchronized void finished(Attempt attempt, long runNanos) {
    running--;
    runningWithConnection -= attempt.holdsConnection ? 1 : 0;
    suspectRunning &= !attempt.suspect;
    if (runNanos > 0) {
      typicalNanos = typicalNanos == 0 ? runNanos : typicalNanos + (runNanos - typicalNanos) / 8;
    }
    notifyAll();
    pollIfWorthwhile();
  }

  @GuardedBy("this")
  private void pollIfWorthwhile() {
    if (moreMayBeDue) {
      int attempts = capacity.get().attempts();
      if (room(attempts) > ahead(attempts) / 2) {
        moreMayBeDue = false;
        poll.run();
      }
    }
  }

  @GuardedBy("this")
  private int room(int attempts) {
    // An attempt that has timed out keeps its thread, and holds no row.
    return isResting() ? 0 : Math.max(0, attempts + ahead(attempts) - Math.max(held, running));
  }

  @GuardedBy("this")
  private int ahead(int attempts) {
    return typicalNanos == 0 ? 0 : (int) Math.min(maxAhead, AHEAD_NANOS * attempts / typicalNanos);
  }

  @GuardedBy("this")
  private boolean isResting() {
    return restUntil - System.nanoTime() > 0;
  }
}
