package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.internal.boot.scan.PoolLookup;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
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
    if (beanFactory instanceof DefaultListableBeanFactory beans
        && !PoolLookup.names(beans).isEmpty()) {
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
        && PoolCandidateResolver.isHiddenPool(only)) {
      RootBeanDefinition second = new RootBeanDefinition(SyncTaskExecutor.class);
      second.setRole(RootBeanDefinition.ROLE_INFRASTRUCTURE);
      second.setDefaultCandidate(false);
      beans.registerBeanDefinition(SECOND_EXECUTOR, second);
    }
  }
}
