package io.github.executorguard;

/**
 * Keeps a pool's {@link Baseline}, second by second. Not thread-safe.
 *
 * <p>Seconds that depart from the usual are set aside until it is clear what they were. A few are
 * the tasks' natural spread, and are learnt. A longer run of them is an outage, and is forgotten,
 * so that it cannot become its own yardstick. After ten minutes they are the new usual, unless most
 * tasks failed: a failure is often quick, and would make the recovery look slow.
 *
 * <p>In a pool's first seconds only its quick tasks have ended. When one of its first tasks turns
 * out to be long, that second is a fairer sample than all before it, and replaces them.
 */
final class BaselineLearner {
  private static final int LONGEST_BLIP_SECONDS = 3;
  private static final long LONGEST_OUTAGE = 600 * Window.SLICE;
  private static final long LONGEST_WARM_UP = 120 * Window.SLICE;

  private boolean begun;
  private long firstSecondEnd;
  private Baseline usual = Baseline.NONE;
  private Baseline setAside = Baseline.NONE;
  private int secondsSetAside;
  private long setAsideSince;
  private boolean hung;

  Baseline usual() {
    return usual;
  }

  /** Learns from the second that ended at this time. */
  void learn(Span second, long end) {
    if (!begun && second.submitted() > 0) {
      begun = true;
      firstSecondEnd = end;
    }
    if (second.ran() == 0 || second.runsWereCutShort()) {
      return;
    }
    long longest = second.runs.quantileNanos(1);
    boolean endedHang =
        usual.isEstablished() && (double) longest > Baseline.stallNanos(usual.longRunNanos());
    boolean slower = endedHang || usual.isSlower(second);
    boolean failing = usual.failsMore(second);
    if (!slower && !failing) {
      boolean blip = usual.isEstablished() && secondsSetAside <= LONGEST_BLIP_SECONDS && !hung;
      settleOn((blip ? usual.plus(setAside) : usual).plus(Baseline.of(second)));
    } else if (!failing && isAmongTheFirstTasks(longest, end)) {
      settleOn(Baseline.of(second));
    } else {
      setAside(Baseline.of(second), end);
      hung |= endedHang;
    }
  }

  /** The histogram may make a run an eighth too short. */
  private boolean isAmongTheFirstTasks(long runNanos, long end) {
    long age = end - firstSecondEnd;
    return age <= LONGEST_WARM_UP && runNanos + runNanos / 8 >= age;
  }

  private void setAside(Baseline second, long end) {
    if (secondsSetAside++ == 0) {
      setAsideSince = end;
    }
    setAside = setAside.plus(second);
    if (end - setAsideSince >= LONGEST_OUTAGE) {
      settleOn(setAside.mostlyFails() ? usual : setAside);
    }
  }

  private void settleOn(Baseline learnt) {
    usual = learnt;
    setAside = Baseline.NONE;
    secondsSetAside = 0;
    hung = false;
  }
}
