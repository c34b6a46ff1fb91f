package io.github.executorguard.internal.boot.pools;

import io.github.executorguard.internal.boot.scan.BeanScanner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.AbstractAsyncConfiguration;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncConfigurer;

/**
 * Switches {@code @Async} on for an application that declares a pool and has not done so. It
 * decides once every configuration class has been read. A conditional {@code @EnableAsync} would
 * decide before later auto-configurations.
 */
final class AsyncEnabler implements BeanDefinitionRegistryPostProcessor {
  /** Covers proxy and AspectJ mode. Searches by type, since Spring 6 and 7 use other bean names. */
  static boolean isEnabled(ListableBeanFactory beans) {
    return Stream.of(AsyncAnnotationBeanPostProcessor.class, AbstractAsyncConfiguration.class)
        .anyMatch(type -> beans.getBeanNamesForType(type, false, false).length > 0);
  }

  @Override
  public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry beans) {
    if (!isEnabled((ListableBeanFactory) beans)) {
      RootBeanDefinition processor = new RootBeanDefinition(AsyncPostProcessor.class);
      processor.setRole(RootBeanDefinition.ROLE_INFRASTRUCTURE);
      beans.registerBeanDefinition(AsyncPostProcessor.class.getName(), processor);
    }
  }

  /** Spring's post-processor, set up as {@code @EnableAsync} would. */
  @SuppressWarnings("serial") // like its parent, serializable in name only
  static final class AsyncPostProcessor extends AsyncAnnotationBeanPostProcessor {
    private final BeanScanner scanner;

    AsyncPostProcessor(
        ObjectProvider<AsyncConfigurer> configurer, Environment environment, BeanScanner scanner) {
      this.scanner = scanner;
      configure(
          () -> fromConfigurer(configurer, AsyncConfigurer::getAsyncExecutor),
          () -> fromConfigurer(configurer, AsyncConfigurer::getAsyncUncaughtExceptionHandler));
      setProxyTargetClass(
          environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
      LogFactory.getLog(AsyncEnabler.class)
          .info(
              "Enabled @Async, since a pool is declared and the application has no @EnableAsync."
                  + " Set executor-guard.enable-async=false to prevent this.");
    }

    /** Spring's own test searches every method of every bean. */
    @Override
    protected boolean isEligible(Class<?> type) {
      return scanner.mayBeAnnotated(type) && super.isEligible(type);
    }

    private static <T> @Nullable T fromConfigurer(
        ObjectProvider<AsyncConfigurer> configurer, Function<AsyncConfigurer, T> getter) {
      AsyncConfigurer found = configurer.getIfAvailable();
      return found == null ? null : getter.apply(found);
    }
  }
}
