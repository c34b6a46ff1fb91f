package io.github.executorguard.autoconfigure;

import static io.github.executorguard.autoconfigure.Contexts.NO_POOL;
import static io.github.executorguard.autoconfigure.Contexts.ONE_POOL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.AsyncTracker;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.Outcome;
import io.github.executorguard.autoconfigure.Contexts.Threads;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.AutoConfigureAfter;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;

@ExtendWith(OutputCaptureExtension.class)
class AsyncTests {

  @ParameterizedTest
  @CsvSource({"unrelated=1, true", "spring.aop.proxy-target-class=false, false"})
  void aPoolEnablesAsyncAndSaysSo(String property, boolean classProxy, CapturedOutput output) {
    ONE_POOL
        .withPropertyValues(property)
        .withBean("job", Job.class)
        .run(context -> {
          assertThat(AopUtils.isAopProxy(context.getBean("job"))).isTrue();
          assertThat(AopUtils.isCglibProxy(context.getBean("job"))).isEqualTo(classProxy);
          assertThat(output).containsOnlyOnce("Enabled @Async");
        });
  }

  @Test
  void theApplicationsOwnEnableAsyncIsLeftAlone(CapturedOutput output) {
    ONE_POOL
        .withUserConfiguration(OwnAsync.class)
        .run(context -> {
          var processor = context.getBean(AsyncAnnotationBeanPostProcessor.class);
          assertThat(processor.getOrder()).isEqualTo(7);
          assertThat(processor.isProxyTargetClass()).isFalse();
          assertThat(output).doesNotContain("Enabled @Async");
        });
  }

  @Test
  void enableAsyncInALaterAutoConfigurationIsLeftAlone() {
    ONE_POOL
        .withConfiguration(AutoConfigurations.of(LibraryAsync.class))
        .run(context ->
            assertThat(context.getBean(AsyncAnnotationBeanPostProcessor.class).getOrder())
                .isEqualTo(8));
  }

  @Test
  void anAsyncConfigurersHandlerSeesAVoidMethodsFailure() {
    CompletableFuture<Throwable> seen = new CompletableFuture<>();
    AsyncConfigurer configurer =
        new AsyncConfigurer() {
          @Override
          public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
            return (failure, method, arguments) -> seen.complete(failure);
          }
        };
    ONE_POOL
        .withBean(AsyncConfigurer.class, () -> configurer)
        .withBean(HooksAndMetersTests.Failing.class)
        .run(context -> {
          context.getBean(HooksAndMetersTests.Failing.class).run();
          assertThat(seen.get()).hasMessage("the insert failed");
        });
  }

  @Test
  void asyncStaysOffWithoutAPoolOrWhenDeclined() {
    NO_POOL.run(
        context -> assertThat(context).doesNotHaveBean(AsyncAnnotationBeanPostProcessor.class));
    ONE_POOL
        .withPropertyValues("executor-guard.enable-async=false")
        .withBean(OnMethod.class)
        .run(
            context -> assertThat(context).doesNotHaveBean(AsyncAnnotationBeanPostProcessor.class));
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Composed.class,
        OnMethod.class,
        OnClass.class,
        OnInterface.class,
        ByPlaceholder.class
      })
  <T> void aMisspeltNameStopsTheStart(Class<T> type) {
    for (boolean lazy : new boolean[] {false, true}) {
      ONE_POOL
          .withPropertyValues("spring.aop.proxy-target-class=false")
          .withBean(
              "bean", type, () -> BeanUtils.instantiateClass(type), bean -> bean.setLazyInit(lazy))
          .run(context ->
              assertThat(context)
                  .getFailure()
                  .hasMessageContainingAll(
                      "@Async(\"usageExecuter\") on " + type.getName(),
                      "Change it to usageExecutor"));
    }
  }

  @Test
  void aNameWithNoPoolAtAllStopsTheStartRatherThanRunOnTheCaller() {
    NO_POOL
        .withBean(Threads.class)
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContaining("executor-guard.pools.usageExecutor.core-size"));
  }

  @Test
  void anApplicationMayDeclareATrackerOfItsOwn() {
    ONE_POOL
        .withBean("own", AsyncTracker.class)
        .withBean(HooksAndMetersTests.Failing.class)
        .run(context -> {
          assertThat(context.getBean(AsyncTracker.class)).isSameAs(context.getBean("own"));
          context.getBean(HooksAndMetersTests.Failing.class).run();
          GuardedExecutor pool = context.getBean(GuardedExecutor.class);
          assertThat(pool.awaitIdle(Duration.ofMinutes(1))).isTrue();
          assertThat(pool.snapshot().count(Outcome.FAILED)).isOne();
        });
  }

  @Test
  void anAsyncNameMayBeAQualifier() {
    ONE_POOL
        .withUserConfiguration(Qualified.class)
        .withBean(OnMethod.class)
        .run(context -> assertThat(context).hasNotFailed());
  }

  @EnableAsync(order = 7)
  static class OwnAsync {}

  @AutoConfigureAfter(ExecutorGuardAutoConfiguration.class)
  @EnableAsync(order = 8)
  static class LibraryAsync {}

  static class Qualified {
    @Bean
    @Qualifier("usageExecuter")
    Executor other() {
      return Runnable::run;
    }
  }

  static class Job implements Runnable {
    @Async("usageExecutor")
    @Override
    public void run() {}
  }

  static class OnMethod implements Runnable {
    @Async("usageExecuter")
    @Override
    public void run() {}
  }

  @Async("usageExecuter")
  static class OnClass {
    void run() {}
  }

  interface Contract {
    @Async("usageExecuter")
    void run();
  }

  static class OnInterface implements Contract {
    @Override
    public void run() {}
  }

  @Async("usageExecuter")
  @Retention(RetentionPolicy.RUNTIME)
  @interface InBackground {}

  @InBackground
  @Retention(RetentionPolicy.RUNTIME)
  @interface Later {}

  static class Base {
    @Later
    void run() {}
  }

  static class Composed extends Base {}

  static class ByPlaceholder {
    @Async("${pool:usageExecuter}")
    void run() {}
  }
}
