package io.github.executorguard.autoconfigure;

import static io.github.executorguard.autoconfigure.Contexts.NO_POOL;
import static io.github.executorguard.autoconfigure.Contexts.ONE_POOL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.autoconfigure.Contexts.Threads;
import io.github.executorguard.internal.boot.settings.ExecutorGuardSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.scheduling.annotation.AsyncConfigurer;

class PoolBeansTests {

  @Test
  void settingsExistWithoutAPool() {
    NO_POOL.run(
        context -> assertThat(context.getBean(ExecutorGuardSettings.class).pools()).isEmpty());
  }

  @Test
  void shutdownTimeoutReachesTheGroup() {
    ONE_POOL
        .withPropertyValues("executor-guard.shutdown.timeout=3s")
        .run(context ->
            assertThat(PoolGroup.of(context.getSourceApplicationContext()).shutdownTimeout())
                .isEqualTo(Duration.ofSeconds(3)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"usageExecutor", "second"})
  void plainAsyncKeepsBootsExecutorWithOnePoolOrTwo(String pool) {
    ONE_POOL
        .withPropertyValues("executor-guard.pools." + pool + ".core-size=1")
        .withBean(Threads.class)
        .run(context -> {
          assertThat(context).hasBean("applicationTaskExecutor");
          assertThat(context.getBean(Threads.class).plain().get()).startsWith("task-");
          assertThat(context.getBean(Threads.class).named().get()).isEqualTo("usageExecutor-1");
        });
  }

  @Test
  void plainAsyncStaysOffTheOnlyPoolBesideAnExecutorService() {
    ONE_POOL
        .withBean("own", ExecutorService.class, Executors::newSingleThreadExecutor)
        .withBean(Threads.class)
        .run(context ->
            assertThat(context.getBean(Threads.class).plain().get())
                .startsWith("SimpleAsyncTaskExecutor-"));
  }

  @Test
  void plainAsyncKeepsAnExecutorServiceNamedTaskExecutor() {
    ONE_POOL
        .withBean(
            "taskExecutor",
            ExecutorService.class,
            () -> Executors.newSingleThreadExecutor(task -> new Thread(task, "own")))
        .withBean(Threads.class)
        .run(context -> assertThat(context.getBean(Threads.class).plain().get()).isEqualTo("own"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"taskExecutor", "applicationTaskExecutor"})
  void aPoolWithOneOfSpringsNamesTakesPlainAsync(String name) {
    ONE_POOL
        .withPropertyValues("executor-guard.pools." + name + ".core-size=1")
        .withBean(Threads.class)
        .run(context ->
            assertThat(context.getBean(Threads.class).plain().get()).isEqualTo(name + "-1"));
  }

  @Test
  void anAsyncConfigurerSendsPlainAsyncToAPool() {
    ONE_POOL
        .withBean(ToPool.class)
        .withBean(Threads.class)
        .run(context -> {
          assertThat(context.getBean(Threads.class).plain().get()).isEqualTo("usageExecutor-1");
          assertThat(context).hasBean("applicationTaskExecutor");
        });
  }

  @Test
  void aPoolIsInjectedWhereItIsAskedForAndNowhereElse() {
    ONE_POOL
        .withBean(Injected.class)
        .run(context -> {
          Injected bean = context.getBean(Injected.class);
          Object pool = context.getBean("usageExecutor");
          Object boots = context.getBean("applicationTaskExecutor");
          assertThat(List.of(bean.byParameter, bean.usageExecutor, bean.qualified, bean.byType))
              .containsOnly((Executor) pool);
          assertThat(bean.pools).containsExactly((GuardedExecutor) pool);
          assertThat(bean.any).isSameAs(boots);
          assertThat(bean.qualifiedAsOther).isSameAs(boots);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"usage-executor", "usage.executor"})
  void aJavaNameStandsForAPoolNameWithPunctuation(String name) {
    NO_POOL
        .withPropertyValues("executor-guard.pools." + name + ".core-size=1")
        .withBean(ToPool.class)
        .run(context ->
            assertThat(context.getBean(ToPool.class).usageExecutor())
                .isSameAs(context.getBean(name)));
  }

  @Test
  void aChildContextUsesItsParentsPoolsAndMayAddItsOwn() {
    ONE_POOL.run(parent ->
        childOf(parent, "executor-guard.pools.own.core-size=1")
            .withBean(Threads.class)
            .withBean(ToPool.class)
            .run(child -> {
              assertThat(child.getBeansOfType(GuardedExecutor.class)).containsOnlyKeys("own");
              assertThat(child.getBean(ToPool.class).usageExecutor())
                  .isSameAs(parent.getBean("usageExecutor"));
              assertThat(child.getBean(Threads.class).named().get()).isEqualTo("usageExecutor-1");
            }));
  }

  @Test
  void aChildContextCannotChangeItsParentsPool() {
    ONE_POOL.run(parent ->
        childOf(parent, "executor-guard.pools.usageExecutor.max-size=4")
            .run(child ->
                assertThat(child)
                    .getFailure()
                    .hasMessageContaining("usageExecutor is a pool of the parent")));
  }

  @Test
  void anExecutorThatCannotBeAPoolStaysLazy() {
    NO_POOL
        .withInitializer(context ->
            context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
        .withBean("own", ExecutorService.class, Executors::newSingleThreadExecutor)
        .run(context -> assertThat(context.getBeanFactory().containsSingleton("own")).isFalse());
  }

  @Test
  void everyPoolExistsBeforeSingletonCallbacksUnderLazyInitialisation() {
    ONE_POOL
        .withInitializer(context ->
            context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
        .withUserConfiguration(Census.class, OwnPools.class)
        .run(context ->
            assertThat(context.getBean(Census.class).names)
                .containsExactlyInAnyOrder("usageExecutor", "vague", "lazy"));
  }

  @Test
  void aNameThatClashesWithABeanStopsTheStart() {
    ONE_POOL
        .withAllowBeanDefinitionOverriding(true)
        .withBean("usageExecutor", String.class, () -> "taken")
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContaining(
                    "executor-guard.pools.usageExecutor has the name of another bean"));
  }

  @Test
  void aNameThatClashesWithALaterAutoConfigurationStopsTheStart() {
    NO_POOL
        .withPropertyValues("executor-guard.pools.threadPoolTaskExecutorBuilder.core-size=1")
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContaining("executor-guard.pools.threadPoolTaskExecutorBuilder"));
  }

  /** The runner's own properties would be written into the source that it shares with a parent. */
  private static ApplicationContextRunner childOf(ApplicationContext parent, String property) {
    return NO_POOL
        .withParent(parent)
        .withInitializer(child ->
            TestPropertyValues.of(property)
                .applyTo(child.getEnvironment(), TestPropertyValues.Type.MAP, "child"));
  }

  record ToPool(Executor usageExecutor) implements AsyncConfigurer {
    @Override
    public Executor getAsyncExecutor() {
      return usageExecutor;
    }
  }

  static class Injected {
    final Executor byParameter;
    Executor qualifiedAsOther;
    @Autowired Executor usageExecutor;
    @Autowired Executor any;
    @Autowired GuardedExecutor byType;
    @Autowired List<GuardedExecutor> pools;

    @Autowired
    @Qualifier("usageExecutor")
    Executor qualified;

    Injected(Executor usageExecutor) {
      byParameter = usageExecutor;
    }

    @Autowired
    void other(@Qualifier("applicationTaskExecutor") Executor usageExecutor) {
      qualifiedAsOther = usageExecutor;
    }
  }

  static class OwnPools {
    @Bean
    Executor vague() {
      return new GuardedExecutor(PoolProfile.builder("vague").coreSize(1).build());
    }

    @Bean
    @Lazy
    GuardedExecutor lazy() {
      return new GuardedExecutor(PoolProfile.builder("lazy").coreSize(1).build());
    }
  }

  static class Census implements SmartInitializingSingleton {
    final List<String> names = new ArrayList<>();
    @Autowired ApplicationContext context;

    @Override
    public void afterSingletonsInstantiated() {
      PoolGroup.of(context).pools().forEach(pool -> names.add(pool.profile().name()));
    }
  }
}
