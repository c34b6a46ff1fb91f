package io.github.executorguard.autoconfigure;

import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionMessage;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.config.TaskManagementConfigUtils;

/** Switches {@code @Async} on for an application that declares a pool and has not done so. */
@Configuration(proxyBeanMethods = false)
@Conditional(AsyncConfiguration.Wanted.class)
@ConditionalOnMissingBean(
    name = {
      TaskManagementConfigUtils.ASYNC_ANNOTATION_PROCESSOR_BEAN_NAME,
      TaskManagementConfigUtils.ASYNC_EXECUTION_ASPECT_BEAN_NAME
    })
final class AsyncConfiguration implements SmartInitializingSingleton {

  @Override
  public void afterSingletonsInstantiated() {
    LogFactory.getLog(AsyncConfiguration.class)
        .info(
            "Enabled @Async, since a pool is declared and the application has no @EnableAsync."
                + " Set executor-guard.enable-async=false to prevent this.");
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnProperty(
      name = "spring.aop.proxy-target-class",
      havingValue = "true",
      matchIfMissing = true)
  @EnableAsync(proxyTargetClass = true)
  static final class ClassProxies {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnProperty(name = "spring.aop.proxy-target-class", havingValue = "false")
  @EnableAsync
  static final class InterfaceProxies {}

  static final class Wanted extends SpringBootCondition {
    @Override
    public ConditionOutcome getMatchOutcome(
        ConditionContext context, AnnotatedTypeMetadata metadata) {
      WrittenSettings written = WrittenSettings.in(context.getEnvironment());
      boolean enabled = SettingsBinder.enableAsync(written.global);
      return new ConditionOutcome(
          enabled && !written.pools.all().isEmpty(),
          ConditionMessage.of(
              "executor-guard.enable-async is %s, and the pools are %s",
              enabled, written.pools.names()));
    }
  }
}
