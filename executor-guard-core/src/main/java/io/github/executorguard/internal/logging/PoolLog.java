package io.github.executorguard.internal.logging;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The library's log. Its methods never throw, even if an appender does or the heap is full. */
public final class PoolLog {
  /** The logger's name is documented, and users configure it. */
  private static final Log LOG = LogFactory.getLog("io.github.executorguard.GuardedExecutor");

  private PoolLog() {}

  public static void info(String message) {
    try {
      LOG.info(message);
    } catch (Throwable ignored) {
      // There is no other log to tell.
    }
  }

  public static void warn(String message) {
    try {
      LOG.warn(message);
    } catch (Throwable ignored) {
      // There is no other log to tell.
    }
  }

  public static void error(String message, @Nullable Throwable cause) {
    try {
      LOG.error(message, cause);
    } catch (Throwable ignored) {
      // There is no other log to tell.
    }
  }
}
