package io.github.executorguard.guarded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.executorguard.Guarded;
import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolReport;
import io.github.executorguard.TaskKey;
import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import io.github.executorguard.durable.Durable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AliasFor;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import reactor.core.publisher.Mono;

class TaskKeyTests {
  private static final ApplicationContextRunner RUNNER =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  AopAutoConfiguration.class,
                  ExecutorGuardAutoConfiguration.class,
                  GuardedAutoConfiguration.class))
          .withPropertyValues(
              "executor-guard.pools.a.core-size=2", "executor-guard.pools.a.ordered=true");

  /** Reads the keys that have work, from inside a task. */
  private static Supplier<List<String>> keysIn(ApplicationContext context) {
    GuardedExecutor pool = context.getBean("a", GuardedExecutor.class);
    return () ->
        PoolReport.of(pool).keys().stream().map(PoolReport.KeyUsage::key).sorted().toList();
  }

  private static void awaitIdle(ApplicationContext context) {
    assertThat(context.getBean("a", GuardedExecutor.class).awaitIdle(Duration.ofMinutes(1)))
        .isTrue();
  }

  @Guarded("a")
  @TaskKey("#tenant")
  static class Service {
    public <T> T value(Object tenant, Supplier<T> work) {
      return work.get();
    }

    public <T> CompletableFuture<T> future(String tenant, Supplier<T> work) {
      return CompletableFuture.completedFuture(work.get());
    }

    public <T> Mono<T> mono(String tenant, Mono<T> work) {
      return work;
    }

    @TaskKey("#parts[0].trim()")
    public void first(String... parts) {}
  }

  @Test
  void eachKindOfGuardedMethodHasItsKeyOrElseItsName() {
    RUNNER
        .withBean(Service.class)
        .run(context -> {
          Service service = context.getBean(Service.class);
          Supplier<List<String>> keys = keysIn(context);
          assertThat(service.value(Optional.of(7), keys)).contains("7");
          assertThat(service.value(null, keys)).contains("TaskKeyTests.Service.value");
          assertThat(service.future("f", keys).get()).contains("f");
          assertThat(service.mono("m", Mono.fromSupplier(keys)).block()).contains("m");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "y"})
  void aNestedCallRunsInPlaceOnlyUnderTheSameOrderedKey(String inner) {
    List<String> expected = Stream.of("x", inner).distinct().toList();
    RUNNER
        .withBean(Service.class)
        .run(context -> {
          Service service = context.getBean(Service.class);
          Supplier<List<String>> keys = keysIn(context);
          assertThat(service.value("x", () -> service.value(inner, keys))).isEqualTo(expected);
          awaitIdle(context);
          assertThat(service.future("x", () -> service.future(inner, keys).join()).get())
              .isEqualTo(expected);
          awaitIdle(context);
          assertThat(service.mono("x", service.mono(inner, Mono.fromSupplier(keys))).block())
              .isEqualTo(expected);
        });
  }

  @Test
  void aCallWithNoUsableKeyThrowsAndSubmitsNothing() {
    RUNNER
        .withBean(Service.class)
        .run(context -> {
          Service service = context.getBean(Service.class);
          assertThatThrownBy(() -> service.first((String) null))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContainingAll("#parts[0].trim()", "Service.first", "null");
          assertThatThrownBy(() -> service.future("x".repeat(256), () -> 1))
              .hasMessageContainingAll("Service.future", "255 characters")
              .hasMessageNotContaining("xxx");
          assertThat(context.getBean("a", GuardedExecutor.class).snapshot().submitted()).isZero();
        });
  }

  @Retention(RetentionPolicy.RUNTIME)
  @Async("a")
  @TaskKey("")
  @interface PerKey {
    @AliasFor(annotation = TaskKey.class, attribute = "value")
    String value();
  }

  @TaskKey("'other'")
  interface Other {}

  @TaskKey("'type-' + #p0")
  interface Api<K> {
    @Guarded("a")
    List<String> byType(K tenant, Supplier<List<String>> keys);

    @PerKey("#tenant")
    CompletableFuture<List<String>> byMethod(K tenant, Supplier<List<String>> keys);
  }

  static class Implementation implements Other, Api<String> {
    @Override
    public List<String> byType(String renamed, Supplier<List<String>> keys) {
      return keys.get();
    }

    @Override
    public CompletableFuture<List<String>> byMethod(String renamed, Supplier<List<String>> keys) {
      return CompletableFuture.completedFuture(keys.get());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @SuppressWarnings("unchecked")
  void anInterfaceGivesTheKeyBehindEitherKindOfProxy(boolean subclass) {
    RUNNER
        .withPropertyValues("spring.aop.proxy-target-class=" + subclass)
        .withBean(Implementation.class)
        .run(context -> {
          Api<String> api = context.getBean(Api.class);
          assertThat(api.byType("x", keysIn(context))).contains("type-x");
          assertThat(api.byMethod("y", keysIn(context)).get()).contains("y");
        });
  }

  interface Client {
    @Guarded("a")
    @TaskKey("#tenant")
    List<String> call(String tenant, Supplier<List<String>> keys);
  }

  @Test
  void aGeneratedClientHasTheParameterNamesOfItsInterface() {
    Client generated =
        (Client)
            Proxy.newProxyInstance(
                Client.class.getClassLoader(),
                new Class<?>[] {Client.class},
                (proxy, method, arguments) ->
                    method.getName().equals("call")
                        ? ((Supplier<?>) arguments[1]).get()
                        : method.invoke(this, arguments));
    RUNNER
        .withBean(Client.class, () -> generated)
        .run(context ->
            assertThat(context.getBean(Client.class).call("x", keysIn(context))).contains("x"));
  }

  static class BadGuarded {
    @Guarded("a")
    @TaskKey("#tennant")
    public void work(String tenant) {}
  }

  static class BadAsync {
    @PerKey("#tennant")
    public void work(String tenant) {}
  }

  static class BadDurable {
    @Durable(value = "a", name = "work")
    @TaskKey("#tennant")
    public void work(String tenant) {}
  }

  @Guarded("a")
  @TaskKey("#tenant")
  static class Uncovered {
    public void work() {}
  }

  static class InTheCaller {
    @TaskKey("#tenant")
    public void work(String tenant) {}
  }

  @TaskKey("#tenant")
  static class AllInTheCaller {
    public void work(String tenant) {}
  }

  static class NoPool {
    @Async("plain")
    @TaskKey("#tenant")
    public void work(String tenant) {}
  }

  static class NoName {
    @Async
    @TaskKey("#tenant")
    public void work(String tenant) {}
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments(BadGuarded.class, "uses #tennant"),
        arguments(BadAsync.class, "uses #tennant"),
        arguments(BadDurable.class, "uses #tennant"),
        arguments(Uncovered.class, "a @TaskKey of its own"),
        arguments(InTheCaller.class, "the method runs in its caller"),
        arguments(AllInTheCaller.class, "each method that it covers runs in its caller"),
        arguments(NoPool.class, "Name one of [a] in @Async"),
        arguments(NoName.class, "Name one of [a] in @Async"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aKeyThatCannotWorkStopsTheStartEvenOnALazyBean(Class<?> bean, String message) {
    RUNNER
        .withInitializer(context ->
            context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
        .withBean("plain", Executor.class, SyncTaskExecutor::new)
        .withBean(bean)
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContainingAll("@TaskKey", bean.getSimpleName(), message));
  }
}
