package io.github.executorguard.internal.dispatch;

/**
 * How long recent tasks ran: a moving mean and mean deviation, as TCP keeps of round trips. All in
 * nanoseconds, and zero before the first run. Not thread-safe.
 */
final class RunTimes {
  /** Steady enough for widely spread times, and follows a change within a few dozen runs. */
  private static final int WINDOW = 16;

  private int samples;
  private double mean;
  private double deviation;

  void record(long nanos) {
    samples = Math.min(samples + 1, WINDOW);
    // One run says nothing of the spread, so a moderate one is assumed.
    double distance = samples == 1 ? (double) nanos / 4 : Math.abs((double) nanos - mean);
    deviation += (distance - deviation) / samples;
    mean += ((double) nanos - mean) / samples;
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

  /** Returns a time that few tasks exceed. The eighth covers the jitter of very even tasks. */
  double enough() {
    return 1.125 * mean + 3 * deviation;
  }
}
