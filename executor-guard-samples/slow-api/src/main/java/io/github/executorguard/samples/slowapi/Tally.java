package io.github.executorguard.samples.slowapi;

import java.util.ArrayList;
import java.util.List;

/** What became of the requests of one group of clients. */
final class Tally {
  private final List<Long> latencies = new ArrayList<>();
  int succeeded;
  int refused;
  int unanswered;

  void answered(int status, long nanos) {
    if (status == 200) {
      succeeded++;
      latencies.add(nanos);
    } else if (status == 503) {
      refused++;
    } else {
      throw new IllegalStateException("The service answered " + status);
    }
  }

  int sent() {
    return succeeded + refused + unanswered;
  }

  /** Returns a percentile of the successful requests' latency; NaN if there was none. */
  double millis(double percentile) {
    latencies.sort(null);
    return latencies.isEmpty()
        ? Double.NaN
        : latencies.get((int) Math.ceil(percentile / 100 * latencies.size()) - 1) / 1e6;
  }
}
