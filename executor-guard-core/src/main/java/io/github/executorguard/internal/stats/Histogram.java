package io.github.executorguard.internal.stats;

/**
 * Counts durations in buckets that are at most a quarter of their value wide, from a microsecond
 * up. Not thread-safe.
 */
public final class Histogram {
  /** The unit is 1024 ns, which a shift divides by. */
  private static final int UNIT_SHIFT = 10;

  /** Four for each doubling, which reaches beyond an hour. */
  private static final int BUCKETS = 128;

  private final int[] counts = new int[BUCKETS];
  private double totalNanos;

  void record(long nanos) {
    long units = Math.max(0, nanos) >>> UNIT_SHIFT;
    int shift = Math.max(0, 61 - Long.numberOfLeadingZeros(units));
    counts[Math.min(BUCKETS - 1, 4 * shift + (int) (units >>> shift))]++;
    totalNanos += (double) Math.max(0, nanos);
  }

  void add(Histogram other) {
    for (int i = 0; i < BUCKETS; i++) {
      counts[i] += other.counts[i];
    }
    totalNanos += other.totalNanos;
  }

  public long count() {
    long count = 0;
    for (int inBucket : counts) {
      count += inBucket;
    }
    return count;
  }

  /** Returns the exact mean; 0 if it is empty. */
  public double meanNanos() {
    return totalNanos / (double) Math.max(1, count());
  }

  /** Returns the mean of the squares, with the spread as far as the buckets show it. */
  public double meanSquareNanos() {
    double mean = meanNanos();
    double spread = 0;
    for (int i = 0; i < BUCKETS; i++) {
      spread += counts[i] * Math.pow((double) middle(i) - mean, 2);
    }
    return mean * mean + spread / (double) Math.max(1, count());
  }

  /** Returns the middle of the bucket that holds this share of the durations; 0 if it is empty. */
  public long quantileNanos(double share) {
    long rank = (long) Math.ceil(share * (double) count());
    for (int i = 0; i < BUCKETS && rank > 0; i++) {
      rank -= counts[i];
      if (rank <= 0) {
        return middle(i);
      }
    }
    return 0;
  }

  private static long middle(int bucket) {
    int shift = Math.max(0, bucket / 4 - 1);
    return (2L * (bucket - 4 * shift) + 1) << (shift + UNIT_SHIFT - 1);
  }
}
