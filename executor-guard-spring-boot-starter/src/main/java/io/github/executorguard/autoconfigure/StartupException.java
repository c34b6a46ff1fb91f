package io.github.executorguard.autoconfigure;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A mistake in the application's set-up, with where it was made and how to mend it. */
final class StartupException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;
  private static final Pattern LINE_BREAKING = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");
  private static final Pattern MISREAD_UTF_8 = Pattern.compile("[\\xC2-\\xF4][\\x80-\\xBF]");

  private final String problem;
  private final String fix;
  private final @Nullable String origin;

  /** The problem and the fix are sentences without their full stops. */
  StartupException(String problem, String fix, @Nullable String origin) {
    super(sentence(problem) + " " + advice(problem, fix));
    this.problem = sentence(problem);
    this.fix = advice(problem, fix);
    this.origin = origin == null ? null : oneLine(origin);
  }

  private static String advice(String problem, String fix) {
    return sentence(fix)
        + (MISREAD_UTF_8.matcher(problem).find()
            ? " Boot reads a .properties file as ISO-8859-1: write other letters there as Unicode"
                + " escapes, or use YAML."
            : "");
  }

  private static String sentence(String text) {
    return oneLine(text) + ".";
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
