package io.github.executorguard.autoconfigure;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * Stops the start if an {@code @Async} name matches no executor. Spring finds that out at the first
 * call. Lazy beans are checked by their type, without being created.
 */
final class AsyncNames implements SmartInitializingSingleton {
  private static final Log log = LogFactory.getLog(AsyncNames.class);

  private final ConfigurableListableBeanFactory beans;
  private final ExecutorGuardSettings settings;

  AsyncNames(ConfigurableListableBeanFactory beans, ExecutorGuardSettings settings) {
    this.beans = beans;
    this.settings = settings;
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (!settings.enableAsync() && !AsyncEnabler.isEnabled(beans)) {
      return;
    }
    Set<Class<?>> seen = new HashSet<>();
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
      if (type != null && mayBeAsync(type) && seen.add(type)) {
        check(ClassUtils.getUserClass(type));
      }
    }
  }

  private static boolean mayBeAsync(Class<?> type) {
    return AnnotationUtils.isCandidateClass(type, Async.class)
        && !type.getName().startsWith("org.springframework.");
  }

  private void check(Class<?> type) {
    check(type, type.getName());
    Method[] methods;
    try {
      methods =
          ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS);
    } catch (IllegalStateException missingClass) {
      log.debug("Cannot read the methods of " + type.getName(), missingClass);
      return;
    }
    for (Method method : methods) {
      check(method, type.getName() + "." + method.getName());
    }
  }

  private void check(AnnotatedElement element, String place) {
    Async async = AnnotatedElementUtils.findMergedAnnotation(element, Async.class);
    String name =
        async == null ? null : new EmbeddedValueResolver(beans).resolveStringValue(async.value());
    if (name == null || !StringUtils.hasLength(name)) {
      return;
    }
    try {
      BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, Executor.class, name);
    } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException unmatched) {
      throw new StartupException(
          "@Async(\"%s\") on %s matches no executor bean".formatted(name, place), fix(name), null);
    }
  }

  private String fix(String name) {
    List<String> executors =
        List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, Executor.class));
    String declare = "executor-guard.pools.%s.core-size".formatted(name);
    return Spelling.nearest(name, executors)
        .map(meant -> "Change it to %s, or declare the pool with %s".formatted(meant, declare))
        .orElse(
            "Declare the pool with %s. The declared pools are %s"
                .formatted(declare, settings.pools().keySet()));
  }
}
