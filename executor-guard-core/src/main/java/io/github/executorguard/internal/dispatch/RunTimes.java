package io.github.executorguard.internal.dispatch;

/**
 * How long recent tasks ran: a moving mean and mean deviation, as TCP keeps of round trips, and the
 * longest of the last few dozen. All in nanoseconds, and zero before the first run. Not
 * thread-safe.
 */
final class RunTimes {
  /** Steady enough for widely spread times, and follows a change within a few dozen runs. */
  private static final int WINDOW = 16;

  /** Long enough to include a slow kind of task that is one in ten. */
  private static final int PERIOD = 32;

  private int samples;
  private double mean;
  private double deviation;

  // The longest run of the current period, and of the one before it.
  private int inPeriod;
  private long longest;
  private long longestBefore;

  /** Records a run, and the time that it needed. That is more if it was cut off. */
  void record(long ran, long needed) {
    samples = Math.min(samples + 1, WINDOW);
    // One run says nothing of the spread, so a moderate one is assumed.
    double distance = samples == 1 ? (double) needed / 4 : Math.abs((double) needed - mean);
    deviation += (distance - deviation) / samples;
    mean += ((double) needed - mean) / samples;
    longest = Math.max(longest, ran);
    if (++inPeriod == PERIOD) {
      longestBefore = longest;
      longest = 0;
      inPeriod = 0;
    }
  }

  boolean isEmpty() {
    return samples == 0;
  }

  double mean() {
    return mean;
  }

  /** Returns a time that most tasks exceed. */
  double tooShort() {
    return mean - 0.75 * deviation;
  }

  /** Returns a time that few tasks exceed. The eighth covers jitter. */
  double enough() {
    return 1.125 * Math.max(mean + 2.5 * deviation, (double) Math.max(longest, longestBefore));
  }
}
