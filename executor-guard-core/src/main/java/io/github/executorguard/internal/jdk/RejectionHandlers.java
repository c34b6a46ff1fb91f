package io.github.executorguard.internal.jdk;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.PoolProfile.Rejection;
import java.util.Map;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** Translates between the JDK's rejection handlers and a pool's rejection policies. */
public final class RejectionHandlers {
  private static final Map<Rejection, RejectedExecutionHandler> HANDLERS =
      Map.of(
          Rejection.ABORT, new ThreadPoolExecutor.AbortPolicy(),
          Rejection.DROP, new ThreadPoolExecutor.DiscardPolicy(),
          Rejection.DROP_OLDEST, new ThreadPoolExecutor.DiscardOldestPolicy(),
          Rejection.CALLER_RUNS, new ThreadPoolExecutor.CallerRunsPolicy());

  private RejectionHandlers() {}

  /** Returns the policy that does what this handler does. Null stands for the default. */
  public static Rejection toPolicy(@Nullable RejectedExecutionHandler handler, String pool) {
    if (handler == null) {
      return Rejection.ABORT;
    }
    return HANDLERS.entrySet().stream()
        .filter(entry -> entry.getValue().getClass() == handler.getClass())
        .map(Map.Entry::getKey)
        .findFirst()
        .orElseThrow(() ->
            new UnsupportedOperationException(
                ("Pool '%s' cannot take a custom RejectedExecutionHandler, since it could not count what that does."
                        + " Set rejection in its profile, and add a LossListener to see lost tasks.")
                    .formatted(pool)));
  }

  /** The JDK has no handler that blocks. Like its default one, {@code block} throws in the end. */
  static RejectedExecutionHandler toHandler(Rejection policy) {
    return requireNonNull(HANDLERS.get(policy == Rejection.BLOCK ? Rejection.ABORT : policy));
  }
}
