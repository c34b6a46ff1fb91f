package io.github.executorguard.internal.boot.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;

import io.github.executorguard.Diagnosis;
import io.github.executorguard.PoolProfile;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.aot.AotServices;

class NativeHintsTests {
  @Test
  void aotProcessingFindsTheSettingsAndTheHealthDetails() {
    RuntimeHints hints = new RuntimeHints();

    AotServices.factories().load(RuntimeHintsRegistrar.class).stream()
        .filter(registrar -> registrar.getClass().getName().startsWith("io.github.executorguard"))
        .forEach(registrar -> registrar.registerHints(hints, getClass().getClassLoader()));

    assertThat(hints)
        .matches(reflection().onType(GlobalProperties.DurableProperties.class))
        .matches(reflection().onType(PoolProfile.Workload.class))
        .matches(reflection().onType(Diagnosis.class));
  }
}
