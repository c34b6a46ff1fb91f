package io.github.executorguard.samples.llmusage;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.stereotype.Component;

/** Stands in for a distant, busy database: an embedded one is too quick to fill a pool. */
@Component
class DatabaseDelay {
  private volatile Duration delay;

  DatabaseDelay(@Value("${sample.database-delay}") Duration delay) {
    this.delay = delay;
  }

  Duration get() {
    return delay;
  }

  void set(Duration delay) {
    this.delay = delay;
  }

  /** Waits as long as one statement would take, however many rows it carries. */
  void roundTrip() {
    try {
      TimeUnit.NANOSECONDS.sleep(delay.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TransientDataAccessResourceException("Interrupted before the write", e);
    }
  }
}
