package io.github.executorguard.durable;

import java.util.concurrent.TimeUnit;

/**
 * How many rows an instance should hold. Quick work is claimed ahead, in batches, so that workers
 * do not wait for the database; slow work is not, so that other instances get their share.
 */
final class Appetite {
  static final int MAX_AHEAD = 128;
  private static final long HORIZON = TimeUnit.MILLISECONDS.toNanos(100);

  /** A moving average of the attempts' run times; 0 while there is nothing to go by. */
  private long typicalNanos;

  void ran(long nanos) {
    typicalNanos =
        Math.max(1, typicalNanos == 0 ? nanos : typicalNanos + (nanos - typicalNanos) / 8);
  }

  void forget() {
    typicalNanos = 0;
  }

  /** The rows to hold beyond those that are running: about a tenth of a second's work. */
  int ahead(int threads) {
    return typicalNanos == 0 ? 0 : (int) Math.min(MAX_AHEAD, HORIZON * threads / typicalNanos);
  }
}
