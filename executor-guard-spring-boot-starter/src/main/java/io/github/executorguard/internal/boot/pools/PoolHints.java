package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.internal.boot.settings.GlobalProperties;
import io.github.executorguard.internal.boot.settings.PoolProperties;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/**
 * Lets a native image bind the settings, and write the health indicator's details. It is named in
 * {@code aot.factories}, which an ordinary start does not read.
 */
final class PoolHints implements RuntimeHintsRegistrar {
  @Override
  public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
    new BindingReflectionHintsRegistrar()
        .registerReflectionHints(
            hints.reflection(), GlobalProperties.class, PoolProperties.class, Diagnosis.class);
  }
}
