package io.github.executorguard.internal.execution;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;

/**
 * A task inside a {@link TaskDecorator}. A decorator sees only a {@code Runnable}, so the result is
 * kept here, and the task has an outcome whatever the decorator does with it.
 */
final class DecoratedTask implements Callable<@Nullable Object> {
  private final Callable<?> body;
  private final boolean hasFuture;
  private final Runnable decorated;
  private boolean ran;
  private @Nullable Object value;
  private @Nullable Exception exception;
  private @Nullable Error error;

  /** Decorates on the submitter's thread, where decorators expect to capture their context. */
  DecoratedTask(Callable<?> body, boolean hasFuture, TaskDecorator decorator) {
    this.body = body;
    this.hasFuture = hasFuture;
    this.decorated = decorator.decorate(this::runBody);
  }

  /** As on Spring's own pool, the decorator sees a failure only when no future will. */
  private void runBody() {
    ran = true;
    exception = null;
    error = null;
    try {
      value = body.call();
    } catch (Exception e) {
      exception = e;
      if (!hasFuture && e instanceof RuntimeException unchecked) {
        throw unchecked;
      }
    } catch (Error e) {
      error = e;
      if (!hasFuture) {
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
