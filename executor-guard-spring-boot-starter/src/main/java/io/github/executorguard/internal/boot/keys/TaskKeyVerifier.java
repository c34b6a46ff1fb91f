package io.github.executorguard.internal.boot.keys;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.internal.boot.guarded.GuardedMethods;
import io.github.executorguard.internal.boot.scan.BeanScanner;
import io.github.executorguard.internal.boot.scan.BeanScanner.PoolAnnotation;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import io.github.executorguard.internal.boot.startup.StartupException;
import io.github.executorguard.internal.keys.KeyExpressionCheck;
import io.github.executorguard.internal.keys.KeyedMethod;
import io.github.executorguard.internal.logging.PoolLog;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.AbstractAsyncConfiguration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.util.ClassUtils;

/**
 * Stops the start if a {@code @TaskKey} has a bad expression, or if its key would reach no pool.
 * Lazy beans are checked by their type, without being created.
 */
public final class TaskKeyVerifier implements SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final BeanScanner scanner;

  TaskKeyVerifier(ConfigurableListableBeanFactory beans, BeanScanner scanner) {
    this.beans = beans;
    this.scanner = scanner;
  }

  @Override
  public void afterSingletonsInstantiated() {
    Set<Class<?>> types = new LinkedHashSet<>();
    scanner.forEachBean(
        PoolAnnotation.TASK_KEY, (name, type) -> types.add(ClassUtils.getUserClass(type)));
    types.forEach(this::verify);
  }

  private void verify(Class<?> type) {
    boolean used = false;
    for (KeyedMethod keyed : KeyedMethod.allOf(type)) {
      Async async = asyncOf(keyed);
      if (async != null) {
        requirePool(keyed, async);
      }
      if (async != null
          || PoolAnnotation.DURABLE.isOn(keyed.method())
          || GuardedMethods.find(keyed.method(), type) != null) {
        new KeyExpressionCheck(keyed, beans).warnings().forEach(PoolLog::warn);
        used = true;
      } else if (!keyed.inherited()) {
        throw noTask(keyed + " has no effect: the method");
      }
    }
    if (!used) {
      throw noTask(
          "@TaskKey on %s has no effect: each method that it covers".formatted(type.getName()));
    }
  }

  private static StartupException noTask(String subject) {
    return new StartupException(
        subject + " runs in its caller", "Add @Async, @Guarded or @Durable, or remove @TaskKey");
  }

  private static @Nullable Async asyncOf(KeyedMethod keyed) {
    Async own = AnnotatedElementUtils.findMergedAnnotation(keyed.method(), Async.class);
    return own != null
        ? own
        : AnnotatedElementUtils.findMergedAnnotation(keyed.type(), Async.class);
  }

  /** Spring does not tell which executor an {@code @Async} with no name will use. */
  private void requirePool(KeyedMethod keyed, Async async) {
    boolean proxies = hasBean(AsyncAnnotationBeanPostProcessor.class);
    if (!proxies && hasBean(AbstractAsyncConfiguration.class)) {
      throw new StartupException(
          keyed + " has no effect when @Async is woven by AspectJ",
          "Use proxies, or submit to the pool's forKey");
    }
    String name = PoolLookup.resolveName(beans, async.value());
    if (proxies && (name.isEmpty() || !isPool(name))) {
      throw new StartupException(
          "%s needs a pool, and its @Async(\"%s\") names none".formatted(keyed, name),
          "Name one of %s in @Async, or remove @TaskKey".formatted(PoolLookup.names(beans)));
    }
  }

  private boolean hasBean(Class<?> type) {
    return beans.getBeanNamesForType(type, false, false).length > 0;
  }

  private boolean isPool(String qualifier) {
    try {
      return PoolLookup.find(beans, qualifier).isPresent()
          || PoolLookup.isReplaced(beans, qualifier)
          || BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, Executor.class, qualifier)
              instanceof GuardedExecutor;
    } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException unmatched) {
      return false;
    }
  }
}
