package io.github.executorguard.internal.boot.guarded;

import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Registers the advisor with Spring's shared proxy creator, which unlike a post-processor of our
 * own can proxy a bean that is part of a circular reference.
 */
public final class GuardedRegistrar implements ImportBeanDefinitionRegistrar {
  @Override
  public void registerBeanDefinitions(
      AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
    AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    register(GuardedAdvisor.class, registry);
    register(GuardedVerifier.class, registry);
  }

  private static void register(Class<?> type, BeanDefinitionRegistry registry) {
    RootBeanDefinition definition = new RootBeanDefinition(type);
    definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
    registry.registerBeanDefinition(type.getName(), definition);
  }
}
