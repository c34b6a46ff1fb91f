package io.github.executorguard.internal.loss;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.dispatch.Dispatcher;
import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.logging.PoolLog;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.stats.CounterSnapshot;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;
import io.github.executorguard.internal.text.Text;
import io.github.executorguard.internal.threads.PoolTimer;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Logs an episode of losses in a few lines: its first loss, a summary now and then, and its end. An
 * episode ends after a quiet period. That period doubles while episodes follow each other closely,
 * so a steady trickle of losses is one episode too. During an episode a loss costs one volatile
 * read; the figures come from the pool's counters.
 */
public final class ThrottledLossLog {
  /** Half the shortest quiet period, so that the end is logged promptly. */
  private static final long CHECK_INTERVAL = SECONDS.toNanos(1) / 2;

  /** Two lines a minute show that it goes on, and do not flood the log. */
  private static final long SUMMARY_INTERVAL = SECONDS.toNanos(30);

  /** Longer than the gaps within one burst. */
  private static final long MIN_QUIET = SECONDS.toNanos(1);

  /** A recovery is logged within a minute. */
  private static final long MAX_QUIET = SECONDS.toNanos(60);

  private final Dispatcher dispatcher;
  private final PoolTimer timer;
  private final ThreadFactory threads;
  private volatile boolean inEpisode;

  /** Only the timer uses this. */
  private long nextCheckAt = System.nanoTime();

  @GuardedBy("this")
  private CounterSnapshot atLastEnd = CounterSnapshot.NONE;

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

  public ThrottledLossLog(Dispatcher dispatcher, PoolTimer timer, ThreadFactory threads) {
    this.threads = threads;
    this.dispatcher = dispatcher;
    this.timer = timer;
  }

  void onLoss(Task lost) {
    if (!inEpisode && begin()) {
      String key = lost.key().equals(lost.name()) ? "" : " with key '" + lost.key() + "'";
      PoolLog.warn(
          "%s Task: %s, %s. Further losses are summarised."
              .formatted(
                  lost.failure().getMessage(), Text.oneLine(lost.name() + key), lost.outcome()));
      timer.wake();
    }
  }

  private synchronized boolean begin() {
    long losses = dispatcher.counters().snapshot().sum(OutcomeReason::isLoss);
    if (inEpisode || losses == atLastEnd.sum(OutcomeReason::isLoss)) {
      return false;
    }
    long now = dispatcher.now();
    boolean soonAfter = quiet > 0 && now - lastLossAt < 2 * MAX_QUIET;
    quiet = soonAfter ? Math.min(2 * quiet, MAX_QUIET) : MIN_QUIET;
    lossesSeen = losses;
    startedAt = now;
    lastLossAt = now;
    lastLineAt = now;
    inEpisode = true;
    return true;
  }

  /** For the timer: returns the nanoseconds until the next call, or -1 if none is needed. */
  long tick() {
    // A closed pool's episode has no end, or each late task would get a line.
    if (!inEpisode || dispatcher.status().isClosed()) {
      return -1;
    }
    long now = System.nanoTime();
    if (now - nextCheckAt >= 0) {
      nextCheckAt = now + CHECK_INTERVAL;
      // An appender may be slow, and the timer must not wait for it.
      check(write -> threads.newThread(write).start());
    }
    return nextCheckAt - now;
  }

  /** Logs a summary or the end if one is due. */
  public void check(Executor writer) {
    String line;
    boolean goesOn;
    synchronized (this) {
      line = inEpisode ? lineDue() : null;
      goesOn = inEpisode;
    }
    if (line != null) {
      writer.execute(goesOn ? () -> PoolLog.warn(line) : () -> PoolLog.info(line));
    }
  }

  @GuardedBy("this")
  private @Nullable String lineDue() {
    long now = dispatcher.now();
    CounterSnapshot counts = dispatcher.counters().snapshot();
    long losses = counts.sum(OutcomeReason::isLoss);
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
    if (now - lastLossAt >= quiet && canTakeWork(counts)) {
      inEpisode = false;
      atLastEnd = counts;
      return "Pool '%s' has recovered after %s.".formatted(profile.name(), total);
    }
    if (now - lastLineAt >= SUMMARY_INTERVAL && lastLossAt - lastLineAt > 0) {
      lastLineAt = now;
      return "Pool '%s' is still losing tasks: %s.".formatted(profile.name(), total);
    }
    return null;
  }

  /** Returns whether the pool has room, and a thread that no abandoned task holds. */
  private boolean canTakeWork(CounterSnapshot counts) {
    PoolCounters gauges = dispatcher.counters();
    int active = gauges.active();
    int queued = gauges.queued();
    boolean allHeld = active > 0 && active >= gauges.threads() && counts.unfinished() <= queued;
    return !allHeld && Bounds.hasRoom(dispatcher.profile(), (long) active + queued);
  }

  /** Ends an episode at once, so that a process about to exit logs its total. */
  public void flush() {
    String losses;
    synchronized (this) {
      CounterSnapshot counts = dispatcher.counters().snapshot();
      losses = counts.minus(atLastEnd).describeLosses();
      atLastEnd = counts;
      inEpisode = false;
    }
    if (!losses.isEmpty()) {
      PoolLog.warn(
          "Pool '%s' closed having lost tasks: %s.".formatted(dispatcher.profile().name(), losses));
    }
  }
}
