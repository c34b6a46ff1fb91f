package io.github.executorguard.internal.context;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.executorguard.internal.logging.PoolLog;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A thread as it was before it ran the application's code. Only that thread uses it. */
public final class ThreadState {
  private final Thread thread = Thread.currentThread();
  private final String name = thread.getName();
  private final int priority = thread.getPriority();
  private final @Nullable ClassLoader classLoader = thread.getContextClassLoader();
  private final Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
  private final TransactionState transactions = TransactionState.current();
  private final ThreadContext context;

  /** A caller's values. A pool's own thread has none. */
  private final @Nullable Object @Nullable [] saved;

  ThreadState(ThreadContext context, boolean isCaller) {
    this.context = context;
    this.saved = isCaller ? Arrays.stream(context.values()).map(ThreadValue::save).toArray() : null;
  }

  /** Undoes what the code left on the thread. Returns whether that included a transaction. */
  @CanIgnoreReturnValue
  @SuppressWarnings({"ReferenceEquality", "ThreadPriorityCheck"}) // only a change is undone
  public boolean restore() {
    boolean leftOpen = transactions.rollBackLaterOnes();
    ThreadValue[] values = context.values();
    for (int i = 0; i < (saved == null ? values.length : saved.length); i++) {
      try {
        values[i].restore(saved == null ? null : saved[i]);
      } catch (Throwable e) {
        PoolLog.error("Clearing a thread's context threw", e);
      }
    }
    if (thread.getContextClassLoader() != classLoader) {
      thread.setContextClassLoader(classLoader);
    }
    if (thread.getName() != name) {
      thread.setName(name);
    }
    if (thread.getPriority() != priority) {
      thread.setPriority(priority);
    }
    if (thread.getUncaughtExceptionHandler() != handler) {
      thread.setUncaughtExceptionHandler(handler);
    }
    return leftOpen;
  }
}
