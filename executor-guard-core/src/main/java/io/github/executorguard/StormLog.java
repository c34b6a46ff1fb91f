package io.github.executorguard;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jspecify.annotations.Nullable;

/**
 * Logs losses by the storm: its first loss, a summary now and then, and its end. A storm ends after
 * a quiet spell, which doubles while storms follow each other closely, so that a steady trickle of
 * losses is one storm too. During a storm a loss costs one volatile read; the figures come from the
 * ledger.
 */
final class StormLog {
  private static final long CHECK_INTERVAL = SECONDS.toNanos(1) / 2;
  private static final long SUMMARY_INTERVAL = SECONDS.toNanos(30);
  private static final long SHORTEST_QUIET = SECONDS.toNanos(1);
  private static final long LONGEST_QUIET = SECONDS.toNanos(60);

  private final Dispatcher dispatcher;
  private final Effects effects;
  private volatile boolean storming;

  @GuardedBy("this")
  private Counts atLastEnd = Counts.NONE;

  @GuardedBy("this")
  private long lossesSeen;

  @GuardedBy("this")
  private long startedAt;

  @GuardedBy("this")
  private long lastLossAt;

  @GuardedBy("this")
  private long lastLineAt;

  @GuardedBy("this")
  private long quiet;

  StormLog(Dispatcher dispatcher, Effects effects) {
    this.dispatcher = dispatcher;
    this.effects = effects;
  }

  void onLoss(Envelope lost) {
    if (!storming && begin()) {
      Logs.warn(
          "%s Task: %s, %s. Further losses are summarised."
              .formatted(
                  ((Throwable) requireNonNull(lost.result)).getMessage(),
                  Text.oneLine(lost.name),
                  lost.fate));
      checkLater();
    }
  }

  private synchronized boolean begin() {
    long losses = dispatcher.ledger.counts().sum(Fate::isLoss);
    if (storming || losses == atLastEnd.sum(Fate::isLoss)) {
      return false;
    }
    long now = dispatcher.now();
    boolean soonAfter = quiet > 0 && now - lastLossAt < 2 * LONGEST_QUIET;
    quiet = soonAfter ? Math.min(2 * quiet, LONGEST_QUIET) : SHORTEST_QUIET;
    lossesSeen = losses;
    startedAt = now;
    lastLossAt = now;
    lastLineAt = now;
    storming = true;
    return true;
  }

  private void checkLater() {
    // A closed pool has no timer. Its storm has no end, or each late task would get a line.
    if (!effects.schedule(this::checkAndRepeat, CHECK_INTERVAL) && !dispatcher.isClosed()) {
      storming = false;
    }
  }

  private void checkAndRepeat() {
    if (check()) {
      checkLater();
    }
  }

  /** Logs a summary or the end if one is due. Returns whether the storm goes on. */
  boolean check() {
    String line;
    boolean goesOn;
    synchronized (this) {
      line = storming ? lineDue() : null;
      goesOn = storming;
    }
    if (line != null && goesOn) {
      Logs.warn(line);
    } else if (line != null) {
      Logs.info(line);
    }
    return goesOn;
  }

  @GuardedBy("this")
  private @Nullable String lineDue() {
    long now = dispatcher.now();
    Counts counts = dispatcher.ledger.counts();
    long losses = counts.sum(Fate::isLoss);
    if (losses != lossesSeen) {
      lossesSeen = losses;
      lastLossAt = now;
    }
    PoolProfile profile = dispatcher.profile();
    String total =
        "%s in %d s"
            .formatted(
                counts.minus(atLastEnd).describeLosses(),
                NANOSECONDS.toSeconds(lastLossAt - startedAt) + 1);
    boolean hasRoom =
        Admission.hasRoom(profile, (long) dispatcher.ledger.active() + dispatcher.ledger.queued());
    if (now - lastLossAt >= quiet && (hasRoom || dispatcher.isClosed())) {
      storming = false;
      atLastEnd = counts;
      return "Pool '%s' has %s after %s."
          .formatted(profile.name(), dispatcher.isClosed() ? "closed" : "recovered", total);
    }
    if (now - lastLineAt >= SUMMARY_INTERVAL && lastLossAt - lastLineAt > 0) {
      lastLineAt = now;
      return "Pool '%s' is still losing tasks: %s.".formatted(profile.name(), total);
    }
    return null;
  }

  /** Ends a storm at once, so that a process about to exit logs its total. */
  void flush() {
    String losses;
    synchronized (this) {
      Counts counts = dispatcher.ledger.counts();
      losses = counts.minus(atLastEnd).describeLosses();
      atLastEnd = counts;
      storming = false;
    }
    if (!losses.isEmpty()) {
      Logs.warn(
          "Pool '%s' closed having lost tasks: %s.".formatted(dispatcher.profile().name(), losses));
    }
  }
}
