package io.github.executorguard.internal.logging;

/** Calls listeners, callbacks and other code that the application supplied. */
public final class UserCode {
  private UserCode() {}

  /** Runs the code. If it throws, logs the exception and returns normally. */
  public static void runSafely(String description, Runnable code) {
    try {
      code.run();
    } catch (Throwable e) {
      PoolLog.error(description + " threw", e);
    }
  }
}
