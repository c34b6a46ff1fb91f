package io.github.executorguard.durable;

import com.github.kagkarlsson.scheduler.task.Execution;
import io.github.executorguard.internal.text.Text;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** This instance's hold on one row, from db-scheduler's claim until the row is gone or let go. */
final class Claim {
  final Execution row;

  /** Whether instances keep dying while they hold this row, so that it may be the cause. */
  final boolean suspect;

  final long claimedAt = System.nanoTime();

  /** When the row was last known to be ours. */
  volatile long confirmedAt = claimedAt;

  /** Whether the attempt got as far as its own work, and so counts if it fails. */
  volatile boolean began;

  /** Held for each statement on the row, and throughout an attempt that locks the row. */
  final Lock rowLock = new ReentrantLock();

  private final AtomicReference<@Nullable BooleanSupplier> ending = new AtomicReference<>();

  Claim(Execution row, boolean suspect) {
    this.row = row;
    this.suspect = suspect;
  }

  /** Decides the statement that lets the row go. Returns false if that was decided before. */
  boolean end(BooleanSupplier statement) {
    return ending.compareAndSet(null, statement);
  }

  @Nullable BooleanSupplier ending() {
    return ending.get();
  }

  boolean hasEnded() {
    return ending.get() != null;
  }

  @Override
  public String toString() {
    return "'%s' %s".formatted(Text.oneLine(row.getTaskName()), Text.oneLine(row.getId()));
  }
}
