package io.github.executorguard;

/**
 * Keeps a pool's {@link Baseline}, second by second. Not thread-safe.
 *
 * <p>Seconds that depart from the usual are set aside until it is clear what they were. A few are
 * the tasks' natural spread, and are learnt. A longer run of them is an outage, and is forgotten,
 * so that it cannot become its own yardstick. After ten minutes they are the new usual.
 */
final class BaselineLearner {
  private static final int LONGEST_BLIP_SECONDS = 3;
  private static final long LONGEST_OUTAGE = 600 * Window.SLICE;

  private Baseline usual = Baseline.NONE;
  private Baseline setAside = Baseline.NONE;
  private int secondsSetAside;
  private long setAsideSince;
  private boolean hung;

  Baseline usual() {
    return usual;
  }

  void learn(Span second, long now) {
    if (second.ran() == 0 || second.runsWereCutShort()) {
      return;
    }
    boolean endedHang =
        usual.isEstablished()
            && (double) second.runs.quantileNanos(1) > Baseline.stallNanos(usual.longRunNanos());
    if (!endedHang && !usual.isSlower(second) && !usual.failsMore(second)) {
      boolean blip = secondsSetAside <= LONGEST_BLIP_SECONDS && !hung;
      settleOn((blip ? usual.plus(setAside) : usual).plus(Baseline.of(second)));
      return;
    }
    if (secondsSetAside++ == 0) {
      setAsideSince = now;
    }
    hung |= endedHang;
    setAside = setAside.plus(Baseline.of(second));
    if (now - setAsideSince >= LONGEST_OUTAGE) {
      settleOn(setAside);
    }
  }

  private void settleOn(Baseline learnt) {
    usual = learnt;
    setAside = Baseline.NONE;
    secondsSetAside = 0;
    hung = false;
  }
}
