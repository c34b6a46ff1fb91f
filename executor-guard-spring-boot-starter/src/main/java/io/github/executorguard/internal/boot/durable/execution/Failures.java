package io.github.executorguard.internal.boot.durable.execution;

import io.github.executorguard.internal.text.Text;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes and classifies what an attempt or a statement threw. */
final class Failures {
  /** The width of the {@code last_error} column. */
  private static final int MAX_LENGTH = 1000;

  /** A chain of causes may be a ring. */
  private static final int MAX_CAUSES = 50;

  /** The SQLSTATE classes of faults in a statement or its data, which waiting does not mend. */
  private static final Pattern BAD_STATEMENT = Pattern.compile("(0A|22|23|25|42|P0|S1).*");

  private Failures() {}

  /** Keeps the root cause, however long the first message is. */
  static String describe(Throwable failure) {
    try {
      Throwable root = causes(failure).reduce(failure, (outer, inner) -> inner);
      return root.equals(failure)
          ? shorten(failure.toString(), MAX_LENGTH)
          : shorten(shorten(failure.toString(), MAX_LENGTH / 2) + " Caused by " + root, MAX_LENGTH);
    } catch (Throwable brokenMessage) {
      return failure.getClass().getName();
    }
  }

  private static String shorten(String text, int length) {
    return Text.oneLine(text.substring(0, Math.min(text.length(), length)));
  }

  /** Whether the database was out of reach, or too busy. */
  static boolean isOutage(Throwable failure) {
    return causes(failure)
        .anyMatch(cause ->
            cause instanceof SQLException sql
                && !BAD_STATEMENT.matcher(String.valueOf(sql.getSQLState())).matches());
  }

  static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }
}
