package io.github.executorguard.internal.context;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Lets a Java agent, such as OpenTelemetry's, carry the caller's context to a task. An agent does
 * that for tasks that pass through the JDK's own executors, and does not know ours. So each task
 * passes through one of the JDK's, which only delegates. Without an agent the task comes back
 * unchanged.
 */
public final class AgentContext {
  private AgentContext() {}

  /** Returns the runnable to run in place of this one. Call it on the caller's thread. */
  public static Runnable attach(Runnable task) {
    Receiver receiver = new Receiver(task);
    Executors.unconfigurableExecutorService(receiver).execute(task);
    return receiver.received;
  }

  private static final class Receiver extends AbstractExecutorService {
    Runnable received;

    Receiver(Runnable task) {
      received = task;
    }

    @Override
    public void execute(Runnable task) {
      received = task;
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
