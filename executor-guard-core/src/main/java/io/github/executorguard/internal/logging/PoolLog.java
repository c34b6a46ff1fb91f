package io.github.executorguard.internal.logging;

import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The library's log. Its methods never throw, even if an appender does. */
public final class PoolLog {
  /** The logger's name is documented, and users configure it. */
  private static final Log LOG = LogFactory.getLog("io.github.executorguard.GuardedExecutor");

  private PoolLog() {}

  public static void info(String message) {
    write(() -> LOG.info(message));
  }

  public static void warn(String message) {
    write(() -> LOG.warn(message));
  }

  public static void error(Supplier<String> message, Throwable cause) {
    write(() -> LOG.error(message.get(), cause));
  }

  private static void write(Runnable entry) {
    try {
      entry.run();
    } catch (Throwable ignored) {
      // An appender failed, or the exception could not be printed. There is no other log to tell.
    }
  }
}
