package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import io.github.executorguard.internal.boot.settings.Spelling;
import java.lang.annotation.Annotation;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.annotation.QualifierAnnotationAutowireCandidateResolver;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.AutowireCandidateResolver;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ContextAnnotationAutowireCandidateResolver;
import org.springframework.util.Assert;

/**
 * Makes a pool an ordinary candidate where it is asked for by name or by its own type. Otherwise a
 * parameter {@code Executor usageExecutor} would receive Boot's executor.
 *
 * <p>It passes all else to the resolver that it replaces. It has the type of Spring's own, because
 * {@code CustomAutowireConfigurer} discards any other, and {@code @Lazy} with it.
 */
final class PoolCandidateResolver extends ContextAnnotationAutowireCandidateResolver {
  private final ListableBeanFactory beans;
  private final AutowireCandidateResolver delegate;

  PoolCandidateResolver(ListableBeanFactory beans, AutowireCandidateResolver delegate) {
    this.beans = beans;
    this.delegate = delegate;
  }

  static boolean isHiddenPool(RootBeanDefinition definition) {
    return !definition.isDefaultCandidate() && definition.getTargetType() == GuardedExecutor.class;
  }

  @Override
  public void addQualifierType(Class<? extends Annotation> type) {
    Assert.state(
        delegate instanceof QualifierAnnotationAutowireCandidateResolver,
        "The resolver does not support qualifiers");
    ((QualifierAnnotationAutowireCandidateResolver) delegate).addQualifierType(type);
  }

  @Override
  public boolean isAutowireCandidate(BeanDefinitionHolder bean, DependencyDescriptor wanted) {
    if (bean.getBeanDefinition() instanceof RootBeanDefinition definition
        && isHiddenPool(definition)
        && (bean.getBeanName().equals(beanNameOf(wanted))
            || wanted.getDependencyType() == GuardedExecutor.class)) {
      RootBeanDefinition ordinary = definition.cloneBeanDefinition();
      ordinary.setDefaultCandidate(true);
      return delegate.isAutowireCandidate(
          new BeanDefinitionHolder(ordinary, bean.getBeanName(), bean.getAliases()), wanted);
    }
    return delegate.isAutowireCandidate(bean, wanted);
  }

  /** No Java name can be "usage-executor", so {@code usageExecutor} stands for it. */
  private @Nullable String beanNameOf(DependencyDescriptor wanted) {
    String name = wanted.getDependencyName();
    if (name == null
        || !Executor.class.isAssignableFrom(wanted.getDependencyType())
        || beans.containsBean(name)) {
      return name;
    }
    return Spelling.match(name, PoolLookup.names(beans)).orElse(name);
  }

  @Override
  public boolean isRequired(DependencyDescriptor wanted) {
    return delegate.isRequired(wanted);
  }

  @Override
  public boolean hasQualifier(DependencyDescriptor wanted) {
    return delegate.hasQualifier(wanted);
  }

  @Override
  public @Nullable String getSuggestedName(DependencyDescriptor wanted) {
    String qualified = delegate.getSuggestedName(wanted);
    return qualified != null ? qualified : beanNameOf(wanted);
  }

  @Override
  public @Nullable Object getSuggestedValue(DependencyDescriptor wanted) {
    return delegate.getSuggestedValue(wanted);
  }

  @Override
  public @Nullable Object getLazyResolutionProxyIfNecessary(
      DependencyDescriptor wanted, @Nullable String beanName) {
    return delegate.getLazyResolutionProxyIfNecessary(wanted, beanName);
  }

  @Override
  public @Nullable Class<?> getLazyResolutionProxyClass(
      DependencyDescriptor wanted, @Nullable String beanName) {
    return delegate.getLazyResolutionProxyClass(wanted, beanName);
  }

  /** A copy of the bean factory must bind the resolver to itself, which needs the original. */
  @Override
  public AutowireCandidateResolver cloneIfNecessary() {
    return delegate.cloneIfNecessary();
  }
}
