package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.internal.boot.scan.BeanScanner;
import io.github.executorguard.internal.boot.scan.BeanScanner.AnnotationUse;
import io.github.executorguard.internal.boot.scan.BeanScanner.PoolAnnotation;
import io.github.executorguard.internal.boot.scan.PoolLookup;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import io.github.executorguard.internal.boot.settings.Spelling;
import io.github.executorguard.internal.boot.startup.StartupException;
import java.util.List;
import java.util.concurrent.Executor;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Stops the start if an {@code @Async} name matches no executor. Spring itself would only fail at
 * the first call. Lazy beans are checked by their type, without being created.
 */
final class AsyncNameVerifier implements SmartInitializingSingleton {

  private final ConfigurableListableBeanFactory beans;
  private final ExecutorGuardSettings settings;
  private final BeanScanner scanner;

  AsyncNameVerifier(
      ConfigurableListableBeanFactory beans, ExecutorGuardSettings settings, BeanScanner scanner) {
    this.scanner = scanner;
    this.beans = beans;
    this.settings = settings;
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (settings.global().enableAsync() || AsyncEnabler.isEnabled(beans)) {
      scanner.usesOf(PoolAnnotation.ASYNC).forEach(this::verify);
    }
  }

  private void verify(AnnotationUse use) {
    String name = PoolLookup.resolveName(beans, use.pool());
    if (name.isEmpty()) {
      return;
    }
    try {
      BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, Executor.class, name);
    } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException unmatched) {
      throw new StartupException(
          "@Async(\"%s\") on %s matches no executor bean".formatted(name, use.place()), fix(name));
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
