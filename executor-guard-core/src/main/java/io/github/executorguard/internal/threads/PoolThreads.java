package io.github.executorguard.internal.threads;

import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes threads that inherit nothing from whichever caller happens to need one: no thread-locals,
 * thread group, priority or class loader, any of which could leak that caller's identity or pin its
 * classes.
 */
public final class PoolThreads {
  private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final ThreadGroup defaultGroup = Thread.currentThread().getThreadGroup();

  @SuppressWarnings("ThreadPriorityCheck") // the user asked for it
  public Thread platform(
      Runnable body, String name, @Nullable ThreadGroup group, boolean daemon, int priority) {
    return create(
        Thread.ofPlatform()
            .group(group != null ? group : defaultGroup)
            .daemon(daemon)
            .priority(priority),
        body,
        name);
  }

  public Thread virtual(Runnable body, String name) {
    return create(Thread.ofVirtual(), body, name);
  }

  private Thread create(Thread.Builder builder, Runnable body, String name) {
    Thread thread = builder.name(name).inheritInheritableThreadLocals(false).unstarted(body);
    thread.setContextClassLoader(classLoader);
    return thread;
  }

  /** Returns a factory of daemon threads for a pool's timer and callbacks. */
  public ThreadFactory helpers(String name) {
    return body -> platform(body, name, null, true, Thread.NORM_PRIORITY);
  }
}
