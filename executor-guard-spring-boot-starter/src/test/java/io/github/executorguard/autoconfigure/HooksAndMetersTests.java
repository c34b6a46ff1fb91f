package io.github.executorguard.autoconfigure;

import static io.github.executorguard.autoconfigure.Contexts.ONE_POOL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.LossListener;
import io.github.executorguard.LostTask;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.autoconfigure.Contexts.Threads;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.JvmMetricsAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.MetricsAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.export.prometheus.PrometheusMetricsExportAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.task.TaskExecutorMetricsAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;

class HooksAndMetersTests {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Test
  void twoDecoratorsApplyInOrderAndOnceAfterAResize() {
    ONE_POOL
        .withUserConfiguration(Decorators.class)
        .run(context -> {
          List<String> calls = context.getBean(Decorators.class).calls;
          usage(context).reconfigure(pool -> pool.coreSize(2).maxSize(4));
          usage(context).submit(() -> calls.add("task")).get();
          assertThat(calls).containsExactly("second", "first", "task");
        });
  }

  @Test
  void listenersSeeEveryPoolOnceThoughOneThrowsAndOneNeedsAPool() {
    ONE_POOL
        .withBean("own", GuardedExecutor.class, HooksAndMetersTests::ownPool)
        .withBean(
            "broken",
            LossListener.class,
            () ->
                lost -> {
                  throw new IllegalStateException("broken");
                })
        .withBean(Losses.class)
        .run(context -> {
          for (GuardedExecutor pool : context.getBeansOfType(GuardedExecutor.class).values()) {
            pool.initiateShutdown();
            assertThatThrownBy(() -> pool.execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class);
            assertThat(pool.awaitIdle(Duration.ofMinutes(1))).isTrue();
          }
          assertThat(context.getBean(Losses.class).pools)
              .containsExactlyInAnyOrder("usageExecutor", "own");
        });
  }

  @Test
  void aRegistryWithoutTheActuatorCountsAFailedVoidMethod() {
    ONE_POOL
        .withBean(SimpleMeterRegistry.class, () -> new SimpleMeterRegistry())
        .withBean(Failing.class)
        .run(context -> {
          context.getBean(Failing.class).run();
          assertThat(usage(context).awaitIdle(PATIENCE)).isTrue();
          assertThat(
                  context
                      .getBean(MeterRegistry.class)
                      .get("executor.guard.tasks")
                      .tags("name", "usageExecutor", "outcome", "failed")
                      .functionCounter()
                      .count())
              .isEqualTo(1);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void jvmMetersAndOursAreAllThereOnceWithAnAsyncConfigurer(boolean lazy) {
    ONE_POOL
        .withConfiguration(
            AutoConfigurations.of(
                MetricsAutoConfiguration.class,
                JvmMetricsAutoConfiguration.class,
                CompositeMeterRegistryAutoConfiguration.class,
                PrometheusMetricsExportAutoConfiguration.class,
                TaskExecutorMetricsAutoConfiguration.class))
        .withInitializer(context -> {
          if (lazy) {
            context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor());
          }
        })
        .withPropertyValues("executor-guard.pools.usageExecutor.dropped-counter=usage.dropped")
        .withBean(SimpleMeterRegistry.class, () -> new SimpleMeterRegistry())
        .withBean("own", GuardedExecutor.class, HooksAndMetersTests::ownPool)
        .withBean(PoolBeansTests.ToPool.class)
        .withBean(Threads.class)
        .run(context -> {
          GuardedExecutor own = context.getBean("own", GuardedExecutor.class);
          own.submit(() -> {});
          context.getBean(Threads.class).plain();
          assertThat(usage(context).awaitIdle(PATIENCE) && own.awaitIdle(PATIENCE)).isTrue();
          assertThat(context.getBean(PrometheusMeterRegistry.class).scrape())
              .contains(
                  "jvm_memory_used_bytes",
                  "usage_dropped_total{name=\"usageExecutor\"} 0.0",
                  "executor_guard_run_seconds_count{name=\"usageExecutor\"} 1",
                  "executor_guard_run_seconds_count{name=\"own\"} 1");
        });
  }

  private static GuardedExecutor ownPool() {
    return new GuardedExecutor(PoolProfile.builder("own").coreSize(1).build());
  }

  private static GuardedExecutor usage(ApplicationContext context) {
    return context.getBean("usageExecutor", GuardedExecutor.class);
  }

  static class Failing {
    @Async("usageExecutor")
    void run() {
      throw new IllegalStateException("the insert failed");
    }
  }

  static class Losses implements LossListener {
    final List<String> pools = new CopyOnWriteArrayList<>();

    Losses(Executor usageExecutor) {
      assertThat(usageExecutor).isInstanceOf(GuardedExecutor.class);
    }

    @Override
    public void onLoss(LostTask lost) {
      pools.add(lost.pool());
    }
  }

  static class Decorators {
    final List<String> calls = new CopyOnWriteArrayList<>();

    @Bean
    @Order(2)
    TaskDecorator second(GuardedExecutor unused) {
      return noting("second");
    }

    @Bean
    @Order(1)
    TaskDecorator first() {
      return noting("first");
    }

    private TaskDecorator noting(String name) {
      return task ->
          () -> {
            calls.add(name);
            task.run();
          };
    }
  }
}
