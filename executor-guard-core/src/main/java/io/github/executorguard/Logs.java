package io.github.executorguard;

import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The library's log, and the fence around other people's code. Nothing here throws. */
final class Logs {
  private static final Log LOG = LogFactory.getLog(GuardedExecutor.class);

  private Logs() {}

  /** Runs code that is not ours; what it throws is logged and goes no further. */
  static void contain(String what, Runnable foreign) {
    try {
      foreign.run();
    } catch (Throwable e) {
      error(() -> what + " threw", e);
    }
  }

  static void info(String message) {
    write(() -> LOG.info(message));
  }

  static void warn(String message) {
    write(() -> LOG.warn(message));
  }

  static void error(Supplier<String> message, Throwable cause) {
    write(() -> LOG.error(message.get(), cause));
  }

  private static void write(Runnable entry) {
    try {
      entry.run();
    } catch (Throwable ignored) {
      // An appender, or the exception being printed, is broken. There is nowhere left to say so.
    }
  }
}
