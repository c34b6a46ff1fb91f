package io.github.executorguard.durable;

import java.lang.reflect.UndeclaredThrowableException;
import java.util.function.Supplier;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ReflectionUtils;

/**
 * Runs one method's attempts. The method's writes and the removal of the row are one transaction,
 * which fails if the row is no longer this instance's.
 *
 * <p>The row is removed last, so that it is not locked while the method runs and another instance
 * can take it from one that has frozen. Above READ COMMITTED a heartbeat in between would fail the
 * transaction, so there it is removed first, and its lock stands in for the heartbeats.
 */
final class Handler {
  /** The attempt was rolled back because it no longer had the right to commit. */
  static final class ClaimLostException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    ClaimLostException(Claim claim) {
      super("Durable call " + claim + " was rolled back: this instance no longer holds it.");
    }
  }

  final DurableMethod method;
  final PayloadFormat format;

  private final Supplier<Object> bean;
  private final WorkTable table;
  private final ConnectionBudget budget;
  private final TransactionTemplate transaction;
  private final boolean removesFirst;

  Handler(
      DurableMethod method,
      Supplier<Object> bean,
      PayloadFormat format,
      WorkTable table,
      Database database) {
    this.method = method;
    this.bean = bean;
    this.format = format;
    this.table = table;
    this.budget = database.budget;
    this.transaction = database.transactions.forAttemptsOf(method);
    this.removesFirst = database.transactions.isStrict(transaction.getIsolationLevel());
  }

  void attempt(Claim claim) throws Exception {
    budget.acquire();
    try {
      if (claim.suspect && !table.countInAdvance(claim.row)) {
        throw new ClaimLostException(claim);
      }
      if (removesFirst) {
        claim.rowLock.lockInterruptibly();
      }
      try {
        transaction.executeWithoutResult(status -> transact(claim));
      } catch (CheckedFailure e) {
        ReflectionUtils.rethrowException(e.getUndeclaredThrowable());
      } finally {
        if (removesFirst) {
          claim.rowLock.unlock();
        }
      }
    } finally {
      budget.release();
    }
  }

  private void transact(Claim claim) {
    if (claim.hasEnded() || (removesFirst && !table.remove(claim.row))) {
      throw new ClaimLostException(claim);
    }
    claim.began = true;
    Object payload = format.read((byte[]) claim.row.taskInstance.getData());
    Object target = bean.get();
    try {
      new CurrentAttempt(method, claim.row.getId(), claim.row.consecutiveFailures + 1)
          .during(() -> method.invoke(target, payload));
    } catch (Exception e) {
      throw e instanceof RuntimeException unchecked ? unchecked : new CheckedFailure(e);
    } finally {
      // An interrupt during file I/O would close an embedded database for everyone.
      Thread.interrupted();
    }
    if (claim.hasEnded() || (!removesFirst && !table.remove(claim.row))) {
      throw new ClaimLostException(claim);
    }
  }

  private static final class CheckedFailure extends UndeclaredThrowableException {
    private static final long serialVersionUID = 1L;

    CheckedFailure(Exception cause) {
      super(cause);
    }
  }
}
