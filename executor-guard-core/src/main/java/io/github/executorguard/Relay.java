package io.github.executorguard;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs the callbacks of lost tasks so that a slow one delays no other. Before a thread runs one it
 * calls up a stand-by for the rest, and it steps down when it finds that others have taken over. So
 * quick callbacks share a few threads, and each slow one costs a thread, up to a limit.
 */
final class Relay {
  static final int MOST_THREADS = 256;

  private final Executor threads;

  @GuardedBy("this")
  private final Queue<Runnable> pending = new ArrayDeque<>();

  /** Threads that are draining or have been called up. */
  @GuardedBy("this")
  private int drainers;

  /** Whether one of those has yet to take its first action. */
  @GuardedBy("this")
  private boolean standBy;

  Relay(Executor threads) {
    this.threads = threads;
  }

  void execute(Runnable action) {
    synchronized (this) {
      pending.add(action);
    }
    callUp();
  }

  private void callUp() {
    synchronized (this) {
      if (standBy || pending.isEmpty() || drainers == MOST_THREADS) {
        return;
      }
      standBy = true;
      drainers++;
    }
    try {
      threads.execute(() -> drain(true));
    } catch (Throwable noThread) {
      // Late is better than never: a future that was handed out has to complete.
      drain(false);
    }
  }

  private void drain(boolean ownThread) {
    for (Runnable action = next(true); action != null; action = next(false)) {
      if (ownThread) {
        callUp();
      }
      Logs.contain("Announcing a lost task", action);
      if (ownThread) {
        Thread.interrupted();
        ThreadContext.clear();
      }
    }
  }

  private synchronized @Nullable Runnable next(boolean first) {
    if (first) {
      standBy = false;
    }
    Runnable action = standBy && drainers > 2 ? null : pending.poll();
    if (action == null) {
      drainers--;
    }
    return action;
  }
}
