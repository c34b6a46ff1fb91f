package io.github.executorguard.internal.context;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A copy of a caller's context, for its task and for the stages that are chained on that. */
public final class CarriedContext {
  private final ThreadValue[] values;
  private final @Nullable Object[] copies;
  private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final Executor scope =
      ThreadContext.MICROMETER ? MicrometerValues.capture() : Runnable::run;

  CarriedContext(ThreadValue[] values) {
    this.values = values;
    this.copies = new Object[values.length];
    for (int i = 0; i < values.length; i++) {
      copies[i] = values[i].copyForTask();
    }
  }

  /**
   * Runs the code in this context, on a pool's own thread. The pool clears the thread afterwards.
   */
  public void run(Runnable code) {
    scope.execute(() -> {
      Thread.currentThread().setContextClassLoader(classLoader);
      for (int i = 0; i < values.length; i++) {
        if (copies[i] != null) {
          values[i].restore(copies[i]);
        }
      }
      code.run();
    });
  }
}
