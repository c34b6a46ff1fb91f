package io.github.executorguard.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.github.executorguard.TaskKey;
import io.github.executorguard.durable.Durable;
import io.github.executorguard.durable.DurableAutoConfiguration;
import io.github.executorguard.guarded.GuardedAutoConfiguration;
import io.github.executorguard.operations.ExecutorGuardOperationsAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

/** Another bean in the place of a declared pool. */
@ExtendWith(OutputCaptureExtension.class)
@DirtiesContext
@SpringBootTest(
    classes = ReplacedPoolTests.Application.class,
    webEnvironment = SpringBootTest.WebEnvironment.NONE,
    properties = {
      "executor-guard.pools.taskExecutor.core-size=1",
      "executor-guard.pools.mocked.core-size=1"
    })
class ReplacedPoolTests {
  private static final ApplicationContextRunner CLASH =
      Contexts.NO_POOL
          .withConfiguration(
              AutoConfigurations.of(
                  GuardedAutoConfiguration.class,
                  DurableAutoConfiguration.class,
                  ExecutorGuardOperationsAutoConfiguration.class))
          .withPropertyValues(
              "executor-guard.pools.taskExecutor.core-size=1",
              "executor-guard.pools.other.core-size=1")
          .withUserConfiguration(Replacement.class);
  private static final ApplicationContextRunner REPLACED =
      CLASH.withAllowBeanDefinitionOverriding(true);

  @TestBean Executor taskExecutor;
  @MockitoBean GuardedExecutor mocked;

  static Executor taskExecutor() {
    return new SyncTaskExecutor();
  }

  @Configuration
  @ImportAutoConfiguration({
    ExecutorGuardAutoConfiguration.class,
    GuardedAutoConfiguration.class,
    ExecutorGuardOperationsAutoConfiguration.class
  })
  @Import({Methods.class, OnMock.class})
  static class Application {}

  static class Replacement {
    @Bean
    Executor taskExecutor() {
      return new SyncTaskExecutor();
    }
  }

  static class Methods {
    @Async("taskExecutor")
    @TaskKey("'tenant'")
    CompletableFuture<Thread> named() {
      return CompletableFuture.completedFuture(Thread.currentThread());
    }

    @Guarded("taskExecutor")
    Thread guarded() {
      return Thread.currentThread();
    }
  }

  static class OnMock {
    @Guarded("mocked")
    Thread guarded() {
      return Thread.currentThread();
    }
  }

  static class Stored {
    @Durable(value = "taskExecutor", name = "store")
    public void store(String text) {}
  }

  private static void assertRunsInCaller(Methods methods) {
    assertThat(methods.named()).isCompletedWithValue(Thread.currentThread());
    assertThat(methods.guarded()).isSameAs(Thread.currentThread());
  }

  @Test
  void aTestsOverridesNeedNoSetting(ApplicationContext context) {
    assertRunsInCaller(context.getBean(Methods.class));
    assertThat(context.getBean(OnMock.class).guarded()).isSameAs(Thread.currentThread());
    assertThat(PoolGroup.of(context).pools()).isEmpty();
  }

  @Test
  void withOverridingTheBeanWinsAndTheOtherPoolsAreAsBefore(CapturedOutput log) {
    REPLACED
        .withBean(Methods.class)
        .withBean(SimpleMeterRegistry.class)
        .run(context -> {
          assertRunsInCaller(context.getBean(Methods.class));
          assertThat(log).contains("Pool 'taskExecutor' is replaced by another bean");
          assertThat(context.getBean(MeterRegistry.class).get("executor.guard.submitted").meters())
              .extracting(meter -> meter.getId().getTag("name"))
              .containsExactly("other");
          assertThat(PoolGroup.of(context.getSourceApplicationContext()).pools())
              .containsExactly(context.getBean("other", GuardedExecutor.class));

          TestPropertyValues.of(
                  "executor-guard.pools.taskExecutor.core-size=2",
                  "executor-guard.pools.other.core-size=2")
              .applyTo(context.getEnvironment());
          context.publishEvent(new EnvironmentChangeEvent(Set.of()));
          assertThat(context.getBean(GuardedExecutor.class).getCorePoolSize()).isEqualTo(2);
        });
  }

  @Test
  void withoutOverridingTheClashStopsTheStart() {
    CLASH.run(context ->
        assertThat(context)
            .getFailure()
            .hasMessageContaining("taskExecutor has the name of another bean")
            .hasMessageContaining("allow-bean-definition-overriding"));
  }

  @Test
  void aDurableMethodOnAReplacedPoolStopsTheStart() {
    REPLACED
        .withBean(Stored.class)
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContaining("another bean has replaced")
                .hasMessageContaining("executor-guard.synchronous"));
  }
}
