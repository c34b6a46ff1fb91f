package io.github.executorguard.durable;

import io.github.executorguard.internal.text.Text;
import org.springframework.core.NestedExceptionUtils;

/** Describes a failure for a log line or the {@code last_error} column. */
final class Failures {
  private static final int MAX_LENGTH = 1000;

  private Failures() {}

  static String describe(Throwable failure) {
    try {
      Throwable root = NestedExceptionUtils.getRootCause(failure);
      String text = root == null ? failure.toString() : failure + " Caused by " + root;
      return Text.oneLine(text.substring(0, Math.min(text.length(), MAX_LENGTH)));
    } catch (RuntimeException brokenMessage) {
      return failure.getClass().getName();
    }
  }
}
