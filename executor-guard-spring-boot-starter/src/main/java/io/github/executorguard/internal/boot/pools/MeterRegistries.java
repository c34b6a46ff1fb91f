package io.github.executorguard.internal.boot.pools;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;

/** Finds the registries that meters are bound to. */
public final class MeterRegistries {
  private MeterRegistries() {}

  /** Returns each registry that no other one forwards to, so that nothing is recorded twice. */
  public static List<MeterRegistry> of(BeanFactory beans) {
    List<MeterRegistry> all = beans.getBeanProvider(MeterRegistry.class).orderedStream().toList();
    List<MeterRegistry> outermost = new ArrayList<>(all);
    for (MeterRegistry registry : all) {
      if (registry instanceof CompositeMeterRegistry composite) {
        outermost.removeAll(composite.getRegistries());
      }
    }
    return outermost;
  }
}
