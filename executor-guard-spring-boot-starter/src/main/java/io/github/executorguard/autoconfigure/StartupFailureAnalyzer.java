package io.github.executorguard.autoconfigure;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a {@link StartupException} with its file and line, in place of a stack trace. */
final class StartupFailureAnalyzer extends AbstractFailureAnalyzer<StartupException> {
  @Override
  protected FailureAnalysis analyze(Throwable rootFailure, StartupException cause) {
    String origin = cause.origin() == null ? "" : "%n%n    Origin: %s".formatted(cause.origin());
    return new FailureAnalysis(cause.problem() + origin, cause.fix(), cause);
  }
}
