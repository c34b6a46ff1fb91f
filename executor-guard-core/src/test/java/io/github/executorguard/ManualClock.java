package io.github.executorguard;

import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves when told to. It starts just short of overflow, which tests then cross. */
public final class ManualClock implements Clock {
  private final AtomicLong nanos = new AtomicLong(Long.MAX_VALUE - 50_000_000);

  public void advance(Duration time) {
    nanos.addAndGet(time.toNanos());
  }

  @Override
  public long monotonicTime() {
    return nanos.get();
  }

  @Override
  public long wallTime() {
    return 0;
  }
}
