package io.github.executorguard.internal.boot.startup;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports a {@link StartupException} as a problem and a fix, in place of a stack trace. */
@Order(Ordered.HIGHEST_PRECEDENCE) // one of Boot's analyzers may match the exception's cause
final class StartupFailureAnalyzer extends AbstractFailureAnalyzer<StartupException> {
  @Override
  protected FailureAnalysis analyze(Throwable rootFailure, StartupException cause) {
    return cause.toAnalysis();
  }
}
