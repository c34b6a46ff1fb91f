package io.github.executorguard.internal.loss;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.executorguard.internal.context.ThreadContext;
import io.github.executorguard.internal.logging.UserCode;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs the callbacks of lost tasks so that a slow one delays no other. Before a thread runs one, it
 * starts a spare thread for the rest. A thread stops when it finds that others have taken over. So
 * quick callbacks share a few threads, and each slow one costs a thread, up to a limit.
 */
public final class CallbackExecutor {
  /** Far more than slow callbacks normally need, and still safe for the JVM. */
  static final int MAX_THREADS = 256;

  private final Executor threads;

  @GuardedBy("this")
  private final Queue<Runnable> pending = new ArrayDeque<>();

  /** Threads that are running callbacks or are starting. */
  @GuardedBy("this")
  private int threadCount;

  /** Whether one of those has yet to take its first action. */
  @GuardedBy("this")
  private boolean spareStarting;

  public CallbackExecutor(Executor threads) {
    this.threads = threads;
  }

  public void execute(Runnable action) {
    synchronized (this) {
      pending.add(action);
    }
    startSpare();
  }

  private void startSpare() {
    synchronized (this) {
      if (spareStarting || pending.isEmpty() || threadCount == MAX_THREADS) {
        return;
      }
      spareStarting = true;
      threadCount++;
    }
    try {
      threads.execute(() -> drain(true));
    } catch (Throwable noThread) {
      // A future that was handed out must complete, so this thread does the work.
      drain(false);
    }
  }

  private void drain(boolean ownThread) {
    for (Runnable action = next(true); action != null; action = next(false)) {
      if (ownThread) {
        startSpare();
      }
      UserCode.runSafely("Announcing a lost task", action);
      if (ownThread) {
        Thread.interrupted();
        ThreadContext.clear();
      }
    }
  }

  private synchronized @Nullable Runnable next(boolean first) {
    if (first) {
      spareStarting = false;
    }
    Runnable action = spareStarting && threadCount > 2 ? null : pending.poll();
    if (action == null) {
      threadCount--;
    }
    return action;
  }
}
