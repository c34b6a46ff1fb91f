package io.github.executorguard.internal.context;

import java.util.stream.Stream;

/** Recognises the threads that must never be blocked. */
public final class EventLoops {
  /** Reactor marks its threads. */
  private static final ClassValue<Boolean> MARKED = typeTest("reactor.core.scheduler.NonBlocking");

  /**
   * Netty uses this class for its event loops, but also for pools that are meant for blocking work.
   */
  private static final ClassValue<Boolean> NETTY_THREAD =
      typeTest("io.netty.util.concurrent.FastThreadLocalThread");

  private static final ThreadLocal<Boolean> RUNS_NETTY_LOOP =
      ThreadLocal.withInitial(() ->
          StackWalker.getInstance()
              .walk(frames ->
                  frames
                      .map(StackWalker.StackFrame::getClassName)
                      .anyMatch(EventLoops::isNettyLoop)));

  private EventLoops() {}

  public static boolean isCurrentThread() {
    Class<?> type = Thread.currentThread().getClass();
    return MARKED.get(type) || (NETTY_THREAD.get(type) && RUNS_NETTY_LOOP.get());
  }

  private static boolean isNettyLoop(String className) {
    return className.contains("io.netty.") && className.endsWith("EventLoop");
  }

  /**
   * Compares the ends of names, because other libraries ship Netty under a package of their own.
   */
  private static ClassValue<Boolean> typeTest(String name) {
    return new ClassValue<>() {
      @Override
      protected Boolean computeValue(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        return type.getName().endsWith(name)
            || (parent != null && get(parent))
            || Stream.of(type.getInterfaces()).anyMatch(this::get);
      }
    };
  }
}
