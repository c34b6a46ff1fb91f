package io.github.executorguard.internal.boot.startup;

import io.github.executorguard.internal.keys.InvalidKeyExpressionException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a bad {@code @TaskKey} expression, which core finds, like any other refusal. */
final class KeyExpressionFailureAnalyzer
    extends AbstractFailureAnalyzer<InvalidKeyExpressionException> {
  @Override
  protected FailureAnalysis analyze(Throwable rootFailure, InvalidKeyExpressionException cause) {
    return new StartupException(cause.problem(), cause.fix()).causedBy(cause).toAnalysis();
  }
}
