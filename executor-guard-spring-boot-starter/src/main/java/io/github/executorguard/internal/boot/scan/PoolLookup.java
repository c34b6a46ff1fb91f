package io.github.executorguard.internal.boot.scan;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import io.github.executorguard.internal.boot.startup.StartupException;
import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;

/** Finds the pool that an annotation names. */
public final class PoolLookup {
  private PoolLookup() {}

  /** Returns the bean name that an annotation's value stands for, as Spring does for @Async. */
  public static String resolveName(ConfigurableBeanFactory beans, String value) {
    try {
      return Objects.toString(new EmbeddedValueResolver(beans).resolveStringValue(value), "");
    } catch (IllegalArgumentException unresolved) {
      throw new StartupException(
              "The pool name '%s' has a placeholder that cannot be resolved".formatted(value),
              "Define it, or give it a default as in ${NAME:default}")
          .causedBy(unresolved);
    }
  }

  /** Returns the pool with a resolved name. */
  public static Optional<GuardedExecutor> find(BeanFactory beans, String name) {
    Object bean = beans.containsBean(name) ? beans.getBean(name) : null;
    // An aspect may have proxied the pool. Its group knows the pool itself.
    while (bean != null && AopProxyUtils.getSingletonTarget(bean) != null) {
      bean = AopProxyUtils.getSingletonTarget(bean);
    }
    return bean instanceof GuardedExecutor pool ? Optional.of(pool) : Optional.empty();
  }

  /** Returns whether a pool has this name in the settings, and its bean is not a pool. */
  public static boolean isReplaced(BeanFactory beans, String name) {
    if (find(beans, name).filter(pool -> !isMock(pool)).isPresent()) {
      return false;
    }
    ExecutorGuardSettings settings =
        beans.getBeanProvider(ExecutorGuardSettings.class).getIfAvailable();
    return settings != null && settings.pools().containsKey(name);
  }

  /** A test's mock has the type of a pool, and nothing behind it. */
  public static boolean isMock(GuardedExecutor pool) {
    return !(pool.getThreadPoolExecutor() instanceof ThreadPoolExecutorView);
  }

  /** Returns the pool with a resolved name, or else stops the start with this problem. */
  public static GuardedExecutor require(ListableBeanFactory beans, String name, String problem) {
    return find(beans, name)
        .orElseThrow(() ->
            new StartupException(
                problem, "Declare it under executor-guard.pools, or use one of " + names(beans)));
  }

  /** Returns the names of the pool beans, including those of parent contexts. */
  public static List<String> names(ListableBeanFactory beans) {
    return List.of(
        BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
            beans, GuardedExecutor.class, true, false));
  }
}
