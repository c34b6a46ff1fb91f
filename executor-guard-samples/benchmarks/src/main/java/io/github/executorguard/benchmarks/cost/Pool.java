package io.github.executorguard.benchmarks.cost;

import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A running pool, whoever made it.
 *
 * @param completed reads the pool's own count of completed tasks, if it keeps one by default
 */
record Pool(Executor executor, @Nullable LongSupplier completed, AutoCloseable closer) {
  /** Closes the pool, and throws if its own count is not exactly this. */
  void closeAfter(long tasks) throws Exception {
    try (closer) {
      if (completed == null) {
        return;
      }
      long deadline = System.nanoTime() + 10_000_000_000L;
      while (completed.getAsLong() < tasks && deadline - System.nanoTime() > 0) {
        Thread.sleep(1);
      }
      if (completed.getAsLong() != tasks) {
        throw new IllegalStateException(
            "Sent %d tasks, but the pool completed %d".formatted(tasks, completed.getAsLong()));
      }
    }
  }
}
