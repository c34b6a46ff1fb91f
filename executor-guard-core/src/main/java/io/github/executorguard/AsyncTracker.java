package io.github.executorguard;

import io.github.executorguard.internal.execution.AsyncInterceptors.OnCaller;
import io.github.executorguard.internal.execution.AsyncInterceptors.OnWorker;
import io.github.executorguard.internal.keys.KeyExpressionCheck;
import io.github.executorguard.internal.keys.KeyExpressions;
import io.github.executorguard.internal.keys.KeyedMethod;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.util.ClassUtils;

/**
 * Lets pools see inside {@code @Async} calls: the method's name, {@link TaskKey} and arguments, and
 * the exception of a void method, which Spring otherwise hides from the pool. The starter declares
 * this bean. In plain Spring, declare it from a static {@code @Bean} method beside
 * {@code @EnableAsync}. A bean with a bad key expression is not created.
 */
public final class AsyncTracker implements BeanPostProcessor, BeanFactoryAware {
  // It has no order, and so comes after Spring's own post-processor, which has one.

  private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();
  private @Nullable BeanFactory beans;
  private KeyExpressions keys = new KeyExpressions(null);

  /** Creates the post-processor. */
  public AsyncTracker() {}

  @Override
  public void setBeanFactory(BeanFactory beans) {
    this.beans = beans;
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
          checkKeys(ClassUtils.getUserClass(AopUtils.getTargetClass(bean)), async);
          proxy.addAdvisor(i + 1, new DefaultPointcutAdvisor(async.getPointcut(), new OnWorker()));
          proxy.addAdvisor(i, new DefaultPointcutAdvisor(async.getPointcut(), new OnCaller(keys)));
          break;
        }
      }
    }
    return bean;
  }

  private void checkKeys(Class<?> type, AsyncAnnotationAdvisor async) {
    if (!checked.contains(type)) {
      for (KeyedMethod keyed : KeyedMethod.allOf(type)) {
        if (async.getPointcut().getMethodMatcher().matches(keyed.method(), type)) {
          var _ = new KeyExpressionCheck(keyed, beans);
        }
      }
      checked.add(type);
    }
  }
}
