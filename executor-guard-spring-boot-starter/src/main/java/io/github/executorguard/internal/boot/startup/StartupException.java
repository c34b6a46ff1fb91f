package io.github.executorguard.internal.boot.startup;

import io.github.executorguard.internal.text.Text;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** A mistake in the application's set-up: what is wrong, where it was written and how to fix it. */
public final class StartupException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;
  private static final Pattern MISREAD_UTF_8 = Pattern.compile("[\\xC2-\\xF4][\\x80-\\xBF]");

  private final String problem;
  private final String fix;
  private @Nullable String origin;

  /** The problem and the fix are sentences without their full stops. */
  public StartupException(String problem, String fix) {
    this(problem, List.of(), fix);
  }

  /** Lists the details below the problem, one on each line. */
  public StartupException(String problem, List<?> details, String fix) {
    this.problem =
        Text.oneLine(problem)
            + (details.isEmpty()
                ? "."
                : details.stream()
                    .map(detail -> Text.oneLine(detail.toString()))
                    .collect(Collectors.joining("\n  ", ":\n  ", "\n")));
    this.fix =
        Text.oneLine(fix)
            + (isMisreadUtf8(problem)
                ? ". Boot reads a .properties file as ISO-8859-1: write other letters there as"
                    + " Unicode escapes, or use YAML."
                : ".");
  }

  /** Whether the text has the first two bytes of a UTF-8 character, read as ISO-8859-1. */
  public static boolean isMisreadUtf8(String text) {
    return MISREAD_UTF_8.matcher(text).find();
  }

  /** Records where the mistake was written, such as a file and line, unless that is known. */
  public StartupException at(String origin) {
    if (this.origin == null) {
      this.origin = Text.oneLine(origin);
    }
    return this;
  }

  public StartupException causedBy(@Nullable Throwable cause) {
    initCause(cause);
    return this;
  }

  public @Nullable String origin() {
    return origin;
  }

  @Override
  public String getMessage() {
    return problem + " " + fix;
  }

  FailureAnalysis toAnalysis() {
    String place = origin == null ? "" : "%n%n    Origin: %s".formatted(origin);
    return new FailureAnalysis(problem + place, fix, this);
  }
}
