package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.settings.RawSettings;
import io.github.executorguard.internal.boot.startup.StartupException;
import io.github.executorguard.internal.logging.PoolLog;
import java.util.Set;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.HierarchicalBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Defines a bean for each declared pool. A definition holds the pool's name alone, so after AOT
 * processing the values are still read when the application starts. With the first pool comes the
 * {@link AsyncEnabler}.
 */
final class PoolRegistrar implements ImportBeanDefinitionRegistrar {
  /** A pool with one of Spring's reserved names is meant to be the default executor. */
  private static final Set<String> DEFAULT_EXECUTORS =
      Set.of("taskExecutor", "applicationTaskExecutor");

  private final Environment environment;

  PoolRegistrar(Environment environment) {
    this.environment = environment;
  }

  @Override
  public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry beans) {
    RawSettings raw = RawSettings.in(environment);
    raw.poolOrigins()
        .forEach((name, origin) -> {
          try {
            if (!belongsToParent(name, raw, beans) && !isReplaced(name, beans)) {
              beans.registerBeanDefinition(name, definition(name));
            }
          } catch (StartupException refusal) {
            throw refusal.at(origin);
          }
        });
    if (!raw.poolOrigins().isEmpty() && raw.enableAsync()) {
      beans.registerBeanDefinition(
          "executorGuardAsyncEnabler", new RootBeanDefinition(AsyncEnabler.class));
    }
  }

  /** A child context sees its parent's settings, and must not create the same pool again. */
  private static boolean belongsToParent(
      String name, RawSettings raw, BeanDefinitionRegistry beans) {
    BeanFactory parent =
        beans instanceof HierarchicalBeanFactory child ? child.getParentBeanFactory() : null;
    if (parent == null
        || !parent.containsBean(name)
        || !parent.isTypeMatch(name, GuardedExecutor.class)) {
      return false;
    }
    Environment ofParent =
        parent.getBean(ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, Environment.class);
    if (!raw.hasSamePoolAs(RawSettings.in(ofParent), name)) {
      throw refusal(
          name,
          "is a pool of the parent context, which has other settings for it",
          "Change the settings in the parent, or give this pool another name");
    }
    return true;
  }

  /** Returns whether another bean has the pool's name and may override it, or else refuses. */
  private static boolean isReplaced(String name, BeanDefinitionRegistry beans) {
    if (name.startsWith(BeanFactory.FACTORY_BEAN_PREFIX) || name.isBlank()) {
      throw refusal(name, "does not give a bean name", "Rename the pool");
    }
    boolean defined = beans.containsBeanDefinition(name);
    boolean singleton = beans instanceof BeanFactory factory && factory.containsBean(name);
    if (!defined && !singleton && !beans.isAlias(name)) {
      return false;
    }
    String place = defined ? beans.getBeanDefinition(name).getResourceDescription() : null;
    String other = "another bean" + (place == null ? "" : ", defined in " + place);
    if (!beans.isBeanDefinitionOverridable(name)) {
      throw refusal(
          name,
          "has the name of " + other,
          "Rename the pool, or remove that bean if the pool replaces it. To have the bean replace"
              + " the pool in a test, set spring.main.allow-bean-definition-overriding=true");
    }
    PoolLog.warn(
        "Pool '%s' is replaced by %s. Its settings under executor-guard do not apply."
            .formatted(name, other));
    return true;
  }

  static StartupException refusal(String pool, String problem, String fix) {
    return new StartupException("executor-guard.pools." + pool + " " + problem, fix);
  }

  private static RootBeanDefinition definition(String name) {
    RootBeanDefinition definition = new RootBeanDefinition(PoolFactory.class);
    definition.setTargetType(GuardedExecutor.class);
    definition.setFactoryMethodName("create");
    definition.setAutowireMode(RootBeanDefinition.AUTOWIRE_CONSTRUCTOR);
    definition.getConstructorArgumentValues().addIndexedArgumentValue(0, name);
    definition.setResourceDescription("executor-guard.pools." + name);
    definition.setLazyInit(false);
    // An ordinary Executor bean would make Boot withdraw its own, and take over plain @Async.
    definition.setDefaultCandidate(DEFAULT_EXECUTORS.contains(name));
    return definition;
  }
}
