package io.github.executorguard.operations;

import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolPlan.Callers;
import io.github.executorguard.durable.Durable;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Which pools the beans' annotations name. Creates no lazy bean. */
final class PoolCallers {
  private final ConfigurableListableBeanFactory beans;
  private final Set<GuardedExecutor> guarded = new HashSet<>();
  private final Set<GuardedExecutor> async = new HashSet<>();
  private final Set<GuardedExecutor> durable = new HashSet<>();

  PoolCallers(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
      if (type != null && !type.getName().startsWith("org.springframework.")) {
        for (AnnotatedElement element : elementsOf(ClassUtils.getUserClass(type))) {
          MergedAnnotations found = MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY);
          collect(found.get(Guarded.class), guarded);
          collect(found.get(Async.class), async);
          collect(found.get(Durable.class), durable);
        }
      }
    }
  }

  Callers of(GuardedExecutor pool) {
    if (!guarded.contains(pool)) {
      return Callers.NONE_WAIT;
    }
    return async.contains(pool) ? Callers.SOME_WAIT : Callers.ALL_WAIT;
  }

  boolean areAllDurable(GuardedExecutor pool) {
    return durable.contains(pool) && !guarded.contains(pool) && !async.contains(pool);
  }

  private static List<AnnotatedElement> elementsOf(Class<?> type) {
    List<AnnotatedElement> elements = new ArrayList<>(List.of(type));
    try {
      elements.addAll(
          Arrays.asList(
              ReflectionUtils.getUniqueDeclaredMethods(
                  type, ReflectionUtils.USER_DECLARED_METHODS)));
    } catch (IllegalStateException signatureNamesMissingClass) {
      // Spring cannot proxy such a class either, so its methods reach no pool.
    }
    return elements;
  }

  private void collect(MergedAnnotation<? extends Annotation> found, Set<GuardedExecutor> pools) {
    String name = found.isPresent() ? beans.resolveEmbeddedValue(found.getString("value")) : null;
    if (name != null
        && beans.containsBean(name)
        && beans.isTypeMatch(name, GuardedExecutor.class)) {
      pools.add(beans.getBean(name, GuardedExecutor.class));
    }
  }
}
