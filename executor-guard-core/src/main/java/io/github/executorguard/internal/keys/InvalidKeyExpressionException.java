package io.github.executorguard.internal.keys;

import io.github.executorguard.internal.text.Text;

/** A {@code @TaskKey} expression that no call could evaluate as its author meant. */
public final class InvalidKeyExpressionException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final String problem;
  private final String fix;

  /** The problem and the fix are sentences without their full stops. */
  InvalidKeyExpressionException(String problem, String fix) {
    super(Text.oneLine(problem + ". " + fix + "."));
    this.problem = problem;
    this.fix = fix;
  }

  public String problem() {
    return problem;
  }

  public String fix() {
    return fix;
  }
}
