package io.github.executorguard.guarded;

import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import java.util.Arrays;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds the pool that an annotation names. */
final class NamedPools {
  private NamedPools() {}

  static GuardedExecutor get(ConfigurableListableBeanFactory beans, Guarded guarded, String task) {
    String name = beans.resolveEmbeddedValue(guarded.value());
    if (name != null
        && beans.containsBean(name)
        && beans.getBean(name) instanceof GuardedExecutor pool) {
      return pool;
    }
    String[] known =
        BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
            beans, GuardedExecutor.class, true, false);
    throw new IllegalStateException(
        ("@Guarded(\"%s\") on %s names no executor-guard pool. Declare it under"
                + " executor-guard.pools, or use one of %s.")
            .formatted(name, task, Arrays.toString(known)));
  }
}
