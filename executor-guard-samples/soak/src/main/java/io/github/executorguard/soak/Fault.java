package io.github.executorguard.soak;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Each piece of an application's code that a pool calls, and how often it throws here. */
enum Fault {
  TASK(500),
  BATCH_HANDLER(200),
  FUTURE_CALLBACK(100),
  FOREIGN_CANCEL(10),
  DECORATING(2_000),
  DECORATOR_BEFORE(2_000),
  DECORATOR_AFTER(2_000),
  CONTEXT_CAPTURE(2_000),
  CONTEXT_RESTORE(2_000),
  LOSS_LISTENER(500),
  STOP_CALLBACK(2),
  THREAD_FACTORY(10),
  TIMER(10_000),
  COUNTER(500),
  LOG_APPENDER(20);

  private static final class Broken extends RuntimeException {
    Broken() {
      super("injected", null, false, false);
    }
  }

  private static final class Fatal extends Error {
    Fatal() {
      super("injected", null, false, false);
    }
  }

  private static final class Unprintable extends RuntimeException {
    Unprintable() {
      super(null, null, false, false);
    }

    @Override
    public String getMessage() {
      throw new Broken();
    }
  }

  private final int oneIn;

  @SuppressWarnings("ImmutableEnumChecker") // a count for the report
  private final LongAdder thrown = new LongAdder();

  Fault(int oneIn) {
    this.oneIn = oneIn;
  }

  static boolean oneIn(int times) {
    return ThreadLocalRandom.current().nextInt(times) == 0;
  }

  /** Now and then holds this thread for a while. */
  static void maybeStall(int oneIn, Duration time) {
    if (oneIn(oneIn)) {
      LockSupport.parkNanos(time.toNanos());
    }
  }

  /** Now and then throws an exception, an error, or something more awkward. */
  void maybeThrow() {
    if (oneIn(oneIn)) {
      thrown.increment();
      switch (ThreadLocalRandom.current().nextInt(4)) {
        case 0 -> throw new Fatal();
        case 1 -> throw new Unprintable();
        case 2 -> throw new CancellationException("injected");
        default -> throw new Broken();
      }
    }
  }

  /** Lets through whatever {@link #maybeThrow} did not throw. */
  static void rethrowIfReal(Throwable thrown) {
    if (thrown.getClass().getNestHost() != Fault.class
        && !(thrown instanceof CancellationException && "injected".equals(thrown.getMessage()))) {
      throw new IllegalStateException("A pool threw what it should not", thrown);
    }
  }

  long thrown() {
    return thrown.sum();
  }
}
