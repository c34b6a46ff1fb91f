package io.github.executorguard.autoconfigure;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A mistake in the application's set-up, with where it was made and how to mend it. */
final class StartupException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;
  private static final Pattern LINE_BREAKING = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  private final String problem;
  private final String fix;
  private final @Nullable String origin;

  /** The problem and the fix are sentences without their full stops. */
  StartupException(String problem, String fix, @Nullable String origin) {
    super(oneLine(problem + ". " + fix + "."));
    this.problem = oneLine(problem + ".");
    this.fix = oneLine(fix + ".");
    this.origin = origin == null ? null : oneLine(origin);
  }

  private static String oneLine(String text) {
    return LINE_BREAKING.matcher(text).replaceAll("?");
  }

  String problem() {
    return problem;
  }

  String fix() {
    return fix;
  }

  @Nullable String origin() {
    return origin;
  }
}
