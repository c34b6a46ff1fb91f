package io.github.executorguard;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;

/**
 * A task inside a {@link TaskDecorator}. A decorator sees only a {@code Runnable}, so the result is
 * kept here, and the task has an outcome whatever the decorator does with it.
 */
final class DecoratedTask implements Callable<@Nullable Object> {
  private final Envelope envelope;
  private final Runnable decorated;
  private boolean ran;
  private @Nullable Object value;
  private @Nullable Exception exception;
  private @Nullable Error error;

  /** Decorates on the submitter's thread, where decorators expect to capture their context. */
  DecoratedTask(Envelope envelope, TaskDecorator decorator) {
    this.envelope = envelope;
    this.decorated = decorator.decorate(this::runBare);
  }

  /** As on Spring's own pool, the decorator sees a failure only when no future will. */
  private void runBare() {
    ran = true;
    exception = null;
    error = null;
    try {
      value = envelope.perform();
    } catch (Exception e) {
      exception = e;
      if (envelope.future == null && e instanceof RuntimeException unchecked) {
        throw unchecked;
      }
    } catch (Error e) {
      error = e;
      if (envelope.future == null) {
        throw e;
      }
    }
  }

  @Override
  public @Nullable Object call() throws Exception {
    decorated.run();
    if (!ran) {
      throw new IllegalStateException("A TaskDecorator returned without running the task");
    }
    if (exception != null) {
      throw exception;
    }
    if (error != null) {
      throw error;
    }
    return value;
  }
}
