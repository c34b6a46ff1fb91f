package io.github.executorguard.internal.diagnosis;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.Diagnosis.State;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolReport.KeyUsage;
import io.github.executorguard.PoolSnapshot;
import io.github.executorguard.Reason;
import io.github.executorguard.Recommendation;
import io.github.executorguard.internal.settings.Bounds;
import io.github.executorguard.internal.settings.KeyShares;
import io.github.executorguard.internal.stats.IntervalStats;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.SecondStats;
import io.github.executorguard.internal.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says when the trouble of a fair or ordered pool comes from its keys, and not from its size. */
final class KeyDiagnosis {
  private final PoolProfile profile;
  private final PoolSnapshot gauges;
  private final boolean paused;

  /** How many threads the pool would use before it lets a task wait. */
  private final int threads;

  private final IntervalStats minute;
  private final List<KeyUsage> keys;

  /** The keys are those with the most unfinished tasks, in that order. */
  KeyDiagnosis(
      PoolProfile profile,
      PoolSnapshot gauges,
      boolean paused,
      int limit,
      IntervalStats minute,
      List<KeyUsage> keys) {
    this.profile = profile;
    this.gauges = gauges;
    this.paused = paused;
    this.threads = Math.min(limit, Bounds.threadsBeforeQueue(profile));
    this.minute = minute;
    this.keys = keys;
  }

  Diagnosis withCause(Diagnosis diagnosis) {
    if (keys.isEmpty() || diagnosis.state() == State.HEALTHY) {
      return diagnosis;
    }
    StringBuilder summary = new StringBuilder(diagnosis.summary());
    KeyUsage first = keyWithMostWork();
    // When other keys' tasks hang, the longest queue belongs to a key that only waits for them.
    boolean heldUp =
        diagnosis.state() == State.STALLED || diagnosis.state() == State.SLOW_DOWNSTREAM;
    if (first != null && (first.running() > 0 || !heldUp)) {
      summary.append(
          " One key has most of the work: '%s', with %s running and %s queued."
              .formatted(Text.oneLine(first.key()), first.running(), first.queued()));
    }
    if (queueWaitsForKeys()) {
      summary.append(" The queue waits for its own keys and not for threads: " + limit() + ".");
    }
    return new Diagnosis(diagnosis.state(), summary.toString());
  }

  Recommendation correct(Recommendation bySize, State state) {
    if (bySize.sizes() == null || (state == State.HEALTHY && !minute.overflowed())) {
      return bySize;
    }
    if (queueWaitsForKeys() || queuedBesideIdleThreads()) {
      return new Recommendation(
          null,
          "More threads would not help: tasks waited for their own key, since %s. %s."
              .formatted(
                  limit(),
                  profile.ordered()
                      ? "Use finer keys, or shorten the busy key's tasks"
                      : "Raise it only if the busy key should have more of the pool"));
    }
    long limited = minute.count(outcome -> outcome.reason() == Reason.KEY_LIMIT);
    String caution = "";
    if (2 * limited > minute.count(OutcomeReason::isLoss)) {
      caution =
          "Most losses were of keys that had used their share. Grow the pool only if their load"
              + " should be served too. ";
    } else if (keyWithMostWork() != null) {
      caution = "One key has most of the work. Grow the pool only if its load should be served. ";
    }
    return new Recommendation(bySize.sizes(), caution + bySize.summary());
  }

  /** Returns the key that has a backlog and over half of the unfinished tasks, if there is one. */
  private @Nullable KeyUsage keyWithMostWork() {
    long unfinished = (long) gauges.active() + gauges.queued();
    return keys.stream()
        .filter(key -> key.queued() > 0 && 2L * (key.running() + key.queued()) > unfinished)
        .findFirst()
        .orElse(null);
  }

  /** Whether tasks wait beside an idle thread, or most of them have a key that is at its limit. */
  private boolean queueWaitsForKeys() {
    List<KeyUsage> atLimit =
        keys.stream()
            .filter(key -> key.queued() > 0 && key.running() >= KeyShares.threadsPerKey(profile))
            .toList();
    return limitsKeys()
        && !atLimit.isEmpty()
        && (gauges.active() < threads
            || 2L * atLimit.stream().mapToInt(KeyUsage::queued).sum() > gauges.queued());
  }

  /** The trouble may have passed, and its keys with it. */
  private boolean queuedBesideIdleThreads() {
    return limitsKeys()
        && minute.peak(SecondStats::peakQueued) > 0
        && minute.peak(SecondStats::peakActive) < threads;
  }

  private boolean limitsKeys() {
    return !paused && KeyShares.threadsPerKey(profile) < Integer.MAX_VALUE;
  }

  private String limit() {
    return profile.ordered()
        ? "an ordered key runs one task at a time"
        : "max-threads-per-key is " + profile.maxThreadsPerKey();
  }
}
