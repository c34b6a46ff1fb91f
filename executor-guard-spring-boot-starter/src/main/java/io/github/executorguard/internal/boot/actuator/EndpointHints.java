package io.github.executorguard.internal.boot.actuator;

import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/** Keeps the console's files and the endpoint's answers in a native image. */
final class EndpointHints implements RuntimeHintsRegistrar {
  @Override
  public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
    hints.resources().registerPattern(ConsoleFiles.FOLDER + "*");
    new BindingReflectionHintsRegistrar()
        .registerReflectionHints(
            hints.reflection(),
            ExecutorGuardEndpoint.PoolsDescriptor.class,
            PoolDescriptor.class,
            PoolOverview.class,
            EndpointRequests.ErrorBody.class,
            DeadWorkOperations.DeadCallList.class,
            DeadWorkOperations.RetryResult.class,
            DeadWorkOperations.DiscardResult.class);
  }
}
