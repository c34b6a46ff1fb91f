package io.github.executorguard.internal.diagnosis;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.internal.stats.IntervalStats;
import io.github.executorguard.internal.stats.RollingStats;
import io.github.executorguard.internal.stats.SecondStats;
import java.util.List;

/**
 * Learns a pool's {@link Baseline}, second by second. Thread-safe.
 *
 * <p>Unusual seconds are set aside until it is clear what they were. A few in a row are normal
 * variation, and are learned. A longer run is an outage, and is discarded, so that the outage is
 * not compared with itself. After ten minutes they become the new baseline, unless most tasks
 * failed: failures are often quick, and would make the recovery look slow.
 *
 * <p>In a pool's first seconds only its quick tasks have ended. When one of its first tasks turns
 * out to be long, that second is a better sample than the earlier ones, and replaces them.
 */
public final class BaselineLearner {
  /** Shorter than the diagnosis needs to report a slow downstream. */
  private static final int MAX_SPIKE_SECONDS = 3;

  /** As long as the baseline's memory. */
  private static final long MAX_OUTAGE = 600 * RollingStats.SECOND;

  /** A first task that takes over two minutes more likely hung. */
  private static final long MAX_WARM_UP = 120 * RollingStats.SECOND;

  @GuardedBy("this")
  private boolean begun;

  @GuardedBy("this")
  private long firstSecondEnd;

  @GuardedBy("this")
  private Baseline usual = Baseline.NONE;

  @GuardedBy("this")
  private Baseline setAside = Baseline.NONE;

  @GuardedBy("this")
  private int secondsSetAside;

  @GuardedBy("this")
  private long setAsideSince;

  @GuardedBy("this")
  private boolean hung;

  public synchronized Baseline usual() {
    return usual;
  }

  /** Learns from the second that ended at this time. */
  public synchronized void learn(SecondStats ended, long end) {
    IntervalStats second = new IntervalStats(List.of(ended));
    if (!begun && second.submitted() > 0) {
      begun = true;
      firstSecondEnd = end;
    }
    if (second.ran() == 0 || second.runsWereCutShort()) {
      return;
    }
    long longest = second.runs().quantileNanos(1);
    boolean endedHang =
        usual.isEstablished() && (double) longest > Baseline.stallNanos(usual.longRunNanos());
    boolean slower = endedHang || usual.isSlower(second);
    boolean failing = usual.failsMore(second);
    if (!slower && !failing) {
      boolean spike = usual.isEstablished() && secondsSetAside <= MAX_SPIKE_SECONDS && !hung;
      adopt((spike ? usual.plus(setAside) : usual).plus(Baseline.of(second)));
    } else if (!failing && isAmongTheFirstTasks(longest, end)) {
      adopt(Baseline.of(second));
    } else {
      setAside(Baseline.of(second), end);
      hung |= endedHang;
    }
  }

  /** The histogram may make a run an eighth too short. */
  @GuardedBy("this")
  private boolean isAmongTheFirstTasks(long runNanos, long end) {
    long age = end - firstSecondEnd;
    return age <= MAX_WARM_UP && runNanos + runNanos / 8 >= age;
  }

  @GuardedBy("this")
  private void setAside(Baseline second, long end) {
    if (secondsSetAside++ == 0) {
      setAsideSince = end;
    }
    setAside = setAside.plus(second);
    if (end - setAsideSince >= MAX_OUTAGE) {
      adopt(setAside.mostlyFails() ? usual : setAside);
    }
  }

  @GuardedBy("this")
  private void adopt(Baseline learned) {
    usual = learned;
    setAside = Baseline.NONE;
    secondsSetAside = 0;
    hung = false;
  }
}
