package io.github.executorguard.internal.context;

import java.util.List;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Recognises an {@code afterCommit} callback, which Spring runs with the transaction still bound.
 */
final class AfterCommit {
  private AfterCommit() {}

  /**
   * Returns whether this thread is inside the callback of one of its transaction's
   * synchronizations. Only the stack shows that. A transaction that the callback begins has its own
   * synchronizations, and so counts as open.
   */
  static boolean isRunning() {
    List<TransactionSynchronization> callbacks =
        TransactionSynchronizationManager.getSynchronizations();
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames ->
            frames
                .filter(frame -> frame.getMethodName().equals("afterCommit"))
                .map(StackWalker.StackFrame::getDeclaringClass)
                .anyMatch(type -> callbacks.stream().anyMatch(type::isInstance)));
  }
}
