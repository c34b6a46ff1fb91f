package io.github.executorguard.benchmarks.cost;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Sends tasks as fast as a pool completes them. Tasks go in waves, and the last of a wave reports
 * back; since the pools serve in order, the rest have been taken by then. At most two waves are
 * out, so the backlog is bounded, the pool is never full, and tasks share no counter.
 */
final class Sender {
  /** The tasks in one call of {@link #send}. */
  static final int TASKS = 4000;

  static final Runnable EMPTY = () -> {};

  private final Semaphore waves = new Semaphore(2);
  private final Runnable last = waves::release;
  private final int wave;
  private long sent;

  /** Makes one of several senders that together fill at most 80% of a queue, or 8,000 places. */
  Sender(int senders, int queueCapacity) {
    wave = Math.min(TASKS, queueCapacity * 2 / 5) / senders;
    if (wave == 0 || TASKS % wave != 0) {
      throw new IllegalArgumentException("Waves of %d do not make %d tasks".formatted(wave, TASKS));
    }
  }

  void send(Executor pool) throws InterruptedException {
    send(pool, EMPTY);
  }

  void send(Executor pool, Runnable task) throws InterruptedException {
    for (int done = 0; done < TASKS; done += wave) {
      if (!waves.tryAcquire(30, TimeUnit.SECONDS)) {
        throw new IllegalStateException("The pool has stopped running tasks");
      }
      for (int i = 1; i < wave; i++) {
        pool.execute(task);
      }
      pool.execute(last);
    }
    sent += TASKS;
  }

  long sent() {
    return sent;
  }
}
