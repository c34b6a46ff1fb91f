package io.github.executorguard.internal.context;

import io.github.executorguard.internal.logging.PoolLog;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.ThreadLocalAccessor;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * All that is registered with Micrometer's context-propagation, such as the current observation.
 */
final class MicrometerValues implements ThreadValue {

  /** Scopes nest, and each call closes one. The limit is for a thread-local that is never empty. */
  private static final int MAX_OPEN_SCOPES = 8;

  private static final ContextSnapshotFactory SNAPSHOTS =
      ContextSnapshotFactory.builder()
          .clearMissing(true)
          .captureKeyPredicate(MicrometerValues::isHandledHere)
          .build();

  /**
   * Spring Security's accessor would also clear a global context, so {@link SecurityValue} does its
   * job.
   */
  private static boolean isHandledHere(Object key) {
    return !"org.springframework.security.core.context.SecurityContext".equals(key);
  }

  /** Returns what runs code with this thread's values. They are opened and closed as a scope. */
  static Executor capture() {
    ContextSnapshot snapshot = SNAPSHOTS.captureAll();
    return code -> {
      try (ContextSnapshot.Scope _ = snapshot.setThreadLocals(MicrometerValues::isHandledHere)) {
        code.run();
      }
    };
  }

  @Override
  public Object save() {
    Map<Object, @Nullable Object> saved = new HashMap<>();
    for (ThreadLocalAccessor<?> accessor :
        ContextRegistry.getInstance().getThreadLocalAccessors()) {
      if (isHandledHere(accessor.key())) {
        saved.put(accessor.key(), accessor.getValue());
      }
    }
    return saved;
  }

  @Override
  public void restore(@Nullable Object saved) {
    for (ThreadLocalAccessor<?> accessor :
        ContextRegistry.getInstance().getThreadLocalAccessors()) {
      try {
        if (isHandledHere(accessor.key())) {
          restore(accessor, saved == null ? null : ((Map<?, ?>) saved).get(accessor.key()));
        }
      } catch (Throwable e) {
        PoolLog.error("A ThreadLocalAccessor threw", e);
      }
    }
  }

  @SuppressWarnings("unchecked") // the value came from this accessor
  private static <V> void restore(ThreadLocalAccessor<V> accessor, @Nullable Object wanted) {
    Object current = accessor.getValue();
    for (int i = 0; i < MAX_OPEN_SCOPES && current != null && !current.equals(wanted); i++) {
      accessor.restore();
      current = accessor.getValue();
    }
    if (wanted != null && !wanted.equals(current)) {
      accessor.setValue((V) wanted);
    }
  }
}
