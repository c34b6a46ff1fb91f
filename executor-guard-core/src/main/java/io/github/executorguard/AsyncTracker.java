package io.github.executorguard;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/**
 * Lets pools see inside {@code @Async} calls: the method's name and arguments, and the exception of
 * a void method, which Spring otherwise hides from the pool. The starter declares this bean. In
 * plain Spring, declare it from a static {@code @Bean} method beside {@code @EnableAsync}.
 */
public final class AsyncTracker implements BeanPostProcessor {
  // It has no order, and so comes after Spring's own post-processor, which has one.

  /** Creates the post-processor. */
  public AsyncTracker() {}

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
          proxy.addAdvisor(i, new DefaultPointcutAdvisor(async.getPointcut(), new OnCaller()));
          break;
        }
      }
    }
    return bean;
  }

  private static final class OnCaller implements MethodInterceptor {
    private final Map<Method, String> names = new ConcurrentHashMap<>();

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
      Method method = invocation.getMethod();
      String name = names.get(method);
      if (name == null) {
        Object target = invocation.getThis();
        name = target == null ? method.getName() : TaskNames.of(target, method);
        names.put(method, name);
      }
      AsyncCall.setPending(new AsyncCall(name, invocation));
      try {
        return invocation.proceed();
      } finally {
        AsyncCall.setPending(null);
      }
    }
  }

  private static final class OnWorker implements MethodInterceptor {
    @Override
    @SuppressWarnings("ReferenceEquality") // one invocation object passes through the whole chain
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
      // Another executor may be running this on the caller's thread, with the call unclaimed.
      AsyncCall.setPending(null);
      try {
        return invocation.proceed();
      } catch (Throwable failure) {
        Worker worker = Worker.current();
        if (worker != null && worker.task != null && worker.task.asyncCall == invocation) {
          worker.swallowed = failure;
        }
        throw failure;
      }
    }
  }
}
