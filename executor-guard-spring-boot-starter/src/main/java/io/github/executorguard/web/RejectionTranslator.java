package io.github.executorguard.web;

import io.github.executorguard.PoolRejectedException;
import org.jspecify.annotations.Nullable;

/**
 * Turns a rejection that reaches Spring MVC into the application's own exception, which is then
 * handled as if the controller had thrown it. Declare it as a bean; of several, the first in order
 * that answers wins. It is called on request threads, so it must be thread-safe.
 */
@FunctionalInterface
public interface RejectionTranslator {
  /** Returns the exception to handle in the rejection's place, or null to leave it as it is. */
  @Nullable RuntimeException translate(PoolRejectedException rejection);
}
