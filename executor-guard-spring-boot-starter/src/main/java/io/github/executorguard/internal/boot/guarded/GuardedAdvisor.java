package io.github.executorguard.internal.boot.guarded;

import io.github.executorguard.internal.boot.scan.BeanScanner;
import io.github.executorguard.internal.boot.scan.BeanScanner.PoolAnnotation;
import java.lang.reflect.Method;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.PriorityOrdered;

/**
 * Moves guarded calls to their pool, ahead of all other advice. Transactions, method security and
 * the application's aspects keep state in thread-locals, so they must run on the method's thread,
 * whatever order they were given.
 */
@SuppressWarnings("serial") // like its parent, serializable in name only
final class GuardedAdvisor extends StaticMethodMatcherPointcutAdvisor implements PriorityOrdered {
  GuardedAdvisor(ConfigurableListableBeanFactory beans, BeanScanner scanner) {
    super(new GuardedInterceptor(beans));
    setOrder(HIGHEST_PRECEDENCE);
    setClassFilter(type -> scanner.has(type, PoolAnnotation.GUARDED));
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return GuardedMethods.find(method, targetClass) != null;
  }
}
