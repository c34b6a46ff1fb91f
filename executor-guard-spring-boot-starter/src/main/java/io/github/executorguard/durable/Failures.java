package io.github.executorguard.durable;

import java.util.regex.Pattern;
import org.springframework.core.NestedExceptionUtils;

/** Makes text from elsewhere fit for a log line or the {@code last_error} column. */
final class Failures {
  private static final int MAX_LENGTH = 1000;
  private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]");

  private Failures() {}

  static String describe(Throwable failure) {
    try {
      Throwable root = NestedExceptionUtils.getRootCause(failure);
      return oneLine(root == null ? failure.toString() : failure + " Caused by " + root);
    } catch (RuntimeException brokenMessage) {
      return failure.getClass().getName();
    }
  }

  static String oneLine(String text) {
    return UNSAFE.matcher(text.substring(0, Math.min(text.length(), MAX_LENGTH))).replaceAll(" ");
  }
}
