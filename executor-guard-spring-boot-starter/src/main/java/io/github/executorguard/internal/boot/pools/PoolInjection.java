package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import io.github.executorguard.internal.boot.settings.Spelling;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.AutowireCandidateResolver;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.TaskExecutor;

/**
 * Pools are not default candidates, so they do not displace other executors. Spring would then
 * silently choose the wrong executor in two cases, which this class corrects.
 */
final class PoolInjection implements BeanFactoryPostProcessor, PriorityOrdered {
  private static final String SECOND_EXECUTOR = PoolInjection.class.getName() + ".secondExecutor";

  /** Before the post-processor that chooses the bean which a {@code @MockitoBean} replaces. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beanFactory) {
    if (beanFactory instanceof DefaultListableBeanFactory beans) {
      beans.setAutowireCandidateResolver(
          new PoolCandidateResolver(beans, beans.getAutowireCandidateResolver()));
      keepFromPlainAsync(beans);
    }
  }

  /**
   * Plain {@code @Async} uses the only TaskExecutor bean, even if that is not a default candidate.
   * A second bean, which is never injected, makes it choose as if there were no pool.
   */
  private static void keepFromPlainAsync(DefaultListableBeanFactory beans) {
    String[] executors = beans.getBeanNamesForType(TaskExecutor.class, true, false);
    if (executors.length == 1
        && beans.containsBeanDefinition(executors[0])
        && beans.getMergedBeanDefinition(executors[0]) instanceof RootBeanDefinition only
        && isHiddenPool(only)) {
      RootBeanDefinition second = new RootBeanDefinition(SyncTaskExecutor.class);
      second.setRole(RootBeanDefinition.ROLE_INFRASTRUCTURE);
      second.setDefaultCandidate(false);
      beans.registerBeanDefinition(SECOND_EXECUTOR, second);
    }
  }

  private static boolean isHiddenPool(RootBeanDefinition definition) {
    return !definition.isDefaultCandidate() && definition.getTargetType() == GuardedExecutor.class;
  }

  /**
   * Makes a pool an ordinary candidate where it is asked for by name or by its own type. Otherwise
   * a parameter {@code Executor usageExecutor} would receive Boot's executor.
   */
  private record PoolCandidateResolver(
      ListableBeanFactory beans, AutowireCandidateResolver delegate)
      implements AutowireCandidateResolver {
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
}
