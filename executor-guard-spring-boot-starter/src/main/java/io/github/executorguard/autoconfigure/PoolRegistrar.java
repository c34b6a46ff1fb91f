package io.github.executorguard.autoconfigure;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.autoconfigure.NamedSections.Named;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.HierarchicalBeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Defines a bean for each declared pool. A definition holds the pool's name alone, so after AOT
 * processing the values are still read when the application starts.
 */
final class PoolRegistrar implements ImportBeanDefinitionRegistrar {
  /** Spring gives these names a meaning, and a pool that takes one is asking for it. */
  private static final Set<String> DEFAULT_EXECUTORS =
      Set.of("taskExecutor", "applicationTaskExecutor");

  private final Environment environment;

  PoolRegistrar(Environment environment) {
    this.environment = environment;
  }

  @Override
  public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry beans) {
    WrittenSettings written = WrittenSettings.in(environment);
    for (Named pool : written.pools.all()) {
      if (!isParents(pool, written, beans)) {
        refuseClash(pool, beans);
        beans.registerBeanDefinition(pool.name(), definition(pool.name()));
      }
    }
  }

  /** A child context sees its parent's settings. A second pool from them would double a bound. */
  private static boolean isParents(
      Named pool, WrittenSettings written, BeanDefinitionRegistry beans) {
    BeanFactory parent =
        beans instanceof HierarchicalBeanFactory child ? child.getParentBeanFactory() : null;
    if (parent == null
        || !parent.containsBean(pool.name())
        || !parent.isTypeMatch(pool.name(), GuardedExecutor.class)) {
      return false;
    }
    WrittenSettings parents =
        WrittenSettings.in(
            parent.getBean(
                ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, Environment.class));
    PoolProperties own = SettingsBinder.properties(pool, written);
    if (parents
        .pools
        .find(pool.name())
        .filter(same -> SettingsBinder.properties(same, parents).equals(own))
        .isEmpty()) {
      throw new StartupException(
          "executor-guard.pools.%s is a pool of the parent context, which has other settings for it"
              .formatted(pool.name()),
          "Change the settings in the parent, or give this pool another name",
          pool.declaration().origin());
    }
    return true;
  }

  private static void refuseClash(Named pool, BeanDefinitionRegistry beans) {
    String name = pool.name();
    if (name.startsWith(BeanFactory.FACTORY_BEAN_PREFIX) || name.isBlank()) {
      throw pool.declaration().invalid("does not give a bean name", "Rename the pool");
    }
    boolean singleton = beans instanceof BeanFactory factory && factory.containsBean(name);
    if (beans.containsBeanDefinition(name) || beans.isAlias(name) || singleton) {
      throw clash(pool, beans.containsBeanDefinition(name) ? beans.getBeanDefinition(name) : null);
    }
  }

  private static StartupException clash(Named pool, @Nullable BeanDefinition other) {
    String place = other == null ? null : other.getResourceDescription();
    return new StartupException(
        "executor-guard.pools.%s has the name of another bean%s"
            .formatted(pool.name(), place == null ? "" : ", defined in " + place),
        "Rename the pool, or remove that bean if the pool replaces it",
        pool.declaration().origin());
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
