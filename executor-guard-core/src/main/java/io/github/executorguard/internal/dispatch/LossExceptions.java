package io.github.executorguard.internal.dispatch;

import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.PoolTimeoutException;
import io.github.executorguard.Reason;
import io.github.executorguard.internal.stats.OutcomeReason;
import io.github.executorguard.internal.stats.PoolCounters;

/**
 * Creates the exception of a lost task. That is done after the pool's lock is released, and only
 * when someone needs it, so that recording a loss needs no memory.
 */
final class LossExceptions {
  private LossExceptions() {}

  static RuntimeException create(Task lost) {
    OutcomeReason outcome = lost.outcome();
    if (outcome == OutcomeReason.EXPIRED || outcome == OutcomeReason.TIMED_OUT) {
      long lostAt = lost instanceof DetailedTask detailed ? detailed.lostAt : lost.deadline();
      long startedAt = outcome == OutcomeReason.EXPIRED ? lostAt : lost.startedAt();
      return new PoolTimeoutException(
          lost.dispatcher().profile().name(),
          lost.timeout(),
          Math.max(0, startedAt - lost.submittedAt),
          Math.max(0, lostAt - startedAt));
    }
    PoolRejectedException rejection = rejection(lost.dispatcher(), outcome.reason());
    if (lost.result instanceof Throwable cause) {
      rejection.initCause(cause);
    }
    return rejection;
  }

  static PoolRejectedException rejection(Dispatcher pool, Reason reason) {
    PoolCounters counters = pool.counters();
    return new PoolRejectedException(
        pool.profile(), reason, counters.threads(), counters.active(), counters.queued());
  }
}
