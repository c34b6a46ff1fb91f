package io.github.executorguard.internal.boot.durable.monitoring;

import static io.github.executorguard.internal.text.Quantities.count;
import static io.github.executorguard.internal.text.Quantities.number;
import static io.github.executorguard.internal.text.Quantities.time;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.Diagnosis.State;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.PoolReport;
import io.github.executorguard.Recommendation;
import io.github.executorguard.internal.boot.durable.monitoring.BacklogFigures.OrderedFigures;
import io.github.executorguard.internal.diagnosis.Recommender;
import io.github.executorguard.internal.text.Text;
import java.time.Duration;

/**
 * Corrects a pool's report by its stored calls. The pool is only given the attempts that it has
 * threads for, so by its own counts it is never overloaded.
 *
 * @param runs whether this instance runs stored calls
 * @param patience how long a due call may wait although there is room: a few polls
 */
public record BacklogDiagnosis(
    PoolReport own,
    PoolProfile profile,
    int active,
    BacklogFigures table,
    boolean runs,
    Duration patience) {

  /** As for a pool's queue: a backlog that is gone in this time was a burst. */
  private static final int BURST_SECONDS = 10;

  /** As for other pools: a quarter to spare. */
  private static final double HEADROOM = 1.25;

  /** Growth within this share of the finishing rate is noise. */
  private static final double NOISE = 0.05;

  public PoolReport report() {
    Diagnosis found = diagnose();
    boolean worse = found.state().compareTo(own.diagnosis().state()) > 0;
    Diagnosis diagnosis = worse ? found : own.diagnosis();
    String stored =
        " The table holds %s, %d of them waiting, and %d dead."
            .formatted(count(table.backlog(), "call"), table.waiting(), table.dead());
    return new PoolReport(
        new Diagnosis(diagnosis.state(), diagnosis.summary() + stored),
        worse ? recommend(found.state()) : own.recommendation(),
        own.limit(),
        own.counts(),
        own.losses(),
        own.recent(),
        own.lastMinute(),
        own.methods(),
        own.keys());
  }

  private Diagnosis diagnose() {
    double finished = own.recent().finishedPerSecond();
    double growth = table.growthPerSecond();
    if (table.unreadable()) {
      return found(State.FAILING_DOWNSTREAM, "Failing downstream: the table cannot be read.");
    }
    OrderedFigures ordered = table.ordered();
    if (ordered != null && ordered.behindDead() > 0) {
      return found(
          State.FAILING_DOWNSTREAM,
          "Failing downstream: dead calls hold up %s of their keys. Retry or discard them.",
          count(ordered.behindDead(), "later call"));
    }
    if (table.newlyDead() > 0) {
      return found(
          State.FAILING_DOWNSTREAM,
          "Failing downstream: %s used up all attempts lately.",
          count(table.newlyDead(), "stored call"));
    }
    if (!isLong(table.waitSeconds())) {
      return ordered != null && isLong(ordered.largestKeyWaitSeconds())
          ? found(
              State.BACKLOGGED,
              "Backlogged: key '%s' has %s waiting for an earlier one, the first for %s.",
              Text.oneLine(String.valueOf(ordered.largestKey())),
              count(ordered.largestKeyCalls(), "call"),
              time(ordered.largestKeyWaitSeconds() * 1e9))
          : own.diagnosis();
    }
    String wait = time(table.waitSeconds() * 1e9);
    if (runs && active == 0 && finished == 0 && growth >= 0) {
      return found(
          State.STALLED,
          "Stalled: a stored call has been due for %s, and this instance starts none.",
          wait);
    }
    if (growth > NOISE * finished) {
      return found(
          State.SATURATED,
          "Saturated: this instance stores %s calls a second and finishes %s, and the backlog"
              + " grows by %s a second.",
          number(table.storedPerSecond()),
          number(finished),
          number(growth));
    }
    return (double) table.waiting() <= -growth * BURST_SECONDS
        ? found(
            State.ABSORBING_BURST,
            "Absorbing a burst: the backlog will have drained in about %s.",
            time((double) table.waiting() / -growth * 1e9))
        : found(State.BACKLOGGED, "Backlogged: a stored call has been due for %s.", wait);
  }

  private boolean isLong(double waitSeconds) {
    return waitSeconds * 1e3 > (double) patience.toMillis();
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation's jar is not there at run time
  private static Diagnosis found(State state, String sentence, Object... figures) {
    return new Diagnosis(state, sentence.formatted(figures));
  }

  private Recommendation recommend(State state) {
    double finished = own.recent().finishedPerSecond();
    if (!runs) {
      return new Recommendation(
          null, "This instance only stores calls: look at those that run them.");
    }
    if (state == State.BACKLOGGED && !isLong(table.waitSeconds())) {
      return new Recommendation(
          null,
          "More threads would not help: a key's calls run one at a time. Use finer keys, or find"
              + " why that key's first call is slow or failing.");
    }
    if (state.compareTo(State.SLOW_DOWNSTREAM) >= 0 || finished == 0) {
      return new Recommendation(
          null, "Sizes may not be the trouble: first find why stored calls fail or do not finish.");
    }
    if (state != State.ABSORBING_BURST
        && Recommender.adaptsBelowMax(profile, own.recent().peakActive())) {
      return Recommender.MORE_THREADS_DO_NOT_HELP;
    }
    double rate = finished + Math.max(0, table.growthPerSecond());
    double runMillis = own.recent().runTime().meanMillis();
    int core =
        state == State.ABSORBING_BURST
            ? profile.coreSize()
            : Math.max(profile.coreSize(), (int) Math.ceil(HEADROOM * rate * runMillis / 1e3));
    return new Recommendation(
        new Recommendation.Sizes(
            Recommender.coreSizeFor(profile, core),
            Math.max(core, profile.maxSize()),
            profile.queueCapacity()),
        ("To keep up, this instance must finish %s stored calls a second, which run for %s. That"
                + " takes %s-size %d here, with a connection for each and one more, or more"
                + " instances.")
            .formatted(
                number(rate),
                time(runMillis * 1e6),
                profile.growth() == PoolProfile.Growth.ADAPTIVE ? "max" : "core",
                core));
  }
}
