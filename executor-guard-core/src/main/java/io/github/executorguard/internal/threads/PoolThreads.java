package io.github.executorguard.internal.threads;

import java.lang.reflect.Method;
import java.security.PrivilegedAction;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes threads that inherit nothing from whichever caller happens to need one: no thread-locals,
 * thread group, priority, class loader or access-control context, any of which could leak that
 * caller's identity or pin its classes.
 */
public final class PoolThreads {
  private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final @Nullable ThreadGroup defaultGroup = Thread.currentThread().getThreadGroup();

  // Before Java 24 a new thread keeps the protection domains on its creator's stack.
  @SuppressWarnings({"removal", "ThreadPriorityCheck"})
  public Thread platform(
      Runnable body, String name, @Nullable ThreadGroup group, boolean daemon, int priority) {
    PrivilegedAction<Thread> create =
        () -> new Thread(group != null ? group : defaultGroup, body, name, 0, false);
    Thread thread = java.security.AccessController.doPrivileged(create);
    thread.setContextClassLoader(classLoader);
    thread.setDaemon(daemon);
    thread.setPriority(priority);
    return thread;
  }

  /** Makes a virtual thread. The API is reached by reflection, since the bytecode is Java 17's. */
  public Thread virtual(Runnable body, String name) {
    try {
      Class<?> builderType = Class.forName("java.lang.Thread$Builder");
      Method inherit = builderType.getMethod("inheritInheritableThreadLocals", boolean.class);
      Object builder = inherit.invoke(Thread.class.getMethod("ofVirtual").invoke(null), false);
      Thread thread =
          (Thread) builderType.getMethod("unstarted", Runnable.class).invoke(builder, body);
      thread.setName(name);
      thread.setContextClassLoader(classLoader);
      return thread;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Could not make a virtual thread", e);
    }
  }

  /** Returns a factory of daemon threads for a pool's timer and callbacks. */
  public ThreadFactory helpers(String name) {
    return body -> platform(body, name, null, true, Thread.NORM_PRIORITY);
  }
}
