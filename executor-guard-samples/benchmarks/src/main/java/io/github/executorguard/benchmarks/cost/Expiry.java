package io.github.executorguard.benchmarks.cost;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.Reason;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Times the expiry of a whole queue. The pool's clock stands still while the queue is filled, and
 * then jumps past every deadline; timing starts when the pool first sees that.
 */
final class Expiry implements Clock {
  private static final Duration TIMEOUT = Duration.ofMillis(2);

  private final AtomicLong seenAt = new AtomicLong();
  private volatile boolean jumped;

  private Expiry() {}

  /** Returns the microseconds that each task of a queue this long took to expire. */
  static double microsEach(int length) throws InterruptedException {
    Expiry clock = new Expiry();
    GuardedExecutor pool =
        new GuardedExecutor(Contender.profile(1, 1, length).timeout(TIMEOUT).build(), clock);
    pool.bindTo(Contender.prometheus());
    Gate gate = new Gate(pool, 1);
    try {
      CountDownLatch failed = new CountDownLatch(length);
      for (int i = 0; i < length; i++) {
        // Unlike whenComplete, handle does not wrap the failure in an exception of its own.
        var _ =
            pool.submitCompletable(Sender.EMPTY)
                .handle((result, failure) -> {
                  failed.countDown();
                  return null;
                });
      }
      clock.jumped = true;
      boolean finished = failed.await(1, TimeUnit.MINUTES);
      long took = System.nanoTime() - clock.seenAt.get();
      if (!finished || pool.snapshot().count(Outcome.DROPPED, Reason.EXPIRED) != length) {
        throw new IllegalStateException("Not every task expired. " + pool);
      }
      return took / 1e3 / length;
    } finally {
      gate.open();
      pool.shutdown();
    }
  }

  @Override
  public long monotonicTime() {
    if (!jumped) {
      return 0;
    }
    long now = System.nanoTime();
    seenAt.compareAndSet(0, now);
    return 2 * TIMEOUT.toNanos() + Math.max(0, now - seenAt.get());
  }

  @Override
  public long wallTime() {
    return Clock.SYSTEM.wallTime();
  }
}
