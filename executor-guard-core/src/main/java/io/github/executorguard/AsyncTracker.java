package io.github.executorguard;

import io.github.executorguard.internal.execution.AsyncInterceptors.OnCaller;
import io.github.executorguard.internal.execution.AsyncInterceptors.OnWorker;
import io.github.executorguard.internal.keys.KeyExpressions;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/**
 * Lets pools see inside {@code @Async} calls: the method's name, {@link TaskKey} and arguments, and
 * the exception of a void method, which Spring otherwise hides from the pool. The starter declares
 * this bean. In plain Spring, declare it from a static {@code @Bean} method beside
 * {@code @EnableAsync}.
 */
public final class AsyncTracker implements BeanPostProcessor, BeanFactoryAware {
  // It has no order, and so comes after Spring's own post-processor, which has one.

  private KeyExpressions keys = new KeyExpressions(null);

  /** Creates the post-processor. */
  public AsyncTracker() {}

  @Override
  public void setBeanFactory(BeanFactory beans) {
    keys = new KeyExpressions(beans);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof Advised proxy && !proxy.isFrozen()) {
      Advisor[] advisors = proxy.getAdvisors();
      for (int i = 0; i < advisors.length; i++) {
        if (advisors[i].getAdvice() instanceof OnCaller) {
          break;
        }
        if (advisors[i] instanceof AsyncAnnotationAdvisor async) {
          proxy.addAdvisor(i + 1, new DefaultPointcutAdvisor(async.getPointcut(), new OnWorker()));
          proxy.addAdvisor(i, new DefaultPointcutAdvisor(async.getPointcut(), new OnCaller(keys)));
          break;
        }
      }
    }
    return bean;
  }
}
