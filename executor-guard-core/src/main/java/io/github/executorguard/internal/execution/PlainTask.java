package io.github.executorguard.internal.execution;

import io.github.executorguard.internal.dispatch.Task;
import io.github.executorguard.internal.dispatch.TaskSpec;

/**
 * A runnable from {@code execute} that has no key, future, decorator or context. It is a runnable
 * of its own so that an agent can attach its caller's context to this one submission.
 */
final class PlainTask extends Task implements Runnable {
  PlainTask(TaskSpec spec, Runnable body) {
    super(spec, body, spec.dispatcher().now());
  }

  @Override
  public void run() {
    ((Runnable) body()).run();
  }
}
