package io.github.executorguard.guarded;

import static io.github.executorguard.guarded.GuardedTests.RUNNER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.executorguard.Guarded;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@SuppressWarnings("UnusedMethod") // the faults under test
class GuardedStartTests {
  static class Misspelt {
    @Guarded("aa")
    public void work() {}
  }

  static class NotAPool {
    @Guarded("environment")
    public void work() {}
  }

  static class Private {
    @Guarded("a")
    private void work() {}
  }

  static class InheritedPrivate extends Private {}

  static class Static {
    @Guarded("a")
    public static void work() {}
  }

  @Guarded("a")
  static class FinalMethod {
    public final void work() {}
  }

  @Guarded("a")
  static final class FinalClass implements Supplier<String> {
    @Override
    public String get() {
      return GuardedTests.thread();
    }
  }

  @Guarded("a")
  static class PrivateHandler {
    @GetMapping("/")
    private void work() {}
  }

  static class AlsoAsync {
    @Async
    @Guarded("a")
    public void work() {}
  }

  /** The type argument is the method's return type. */
  @Guarded("a")
  static class Returns<T> {
    public T work() {
      return null;
    }
  }

  static class ReturnsFlux extends Returns<Flux<String>> {}

  static class ReturnsStream extends Returns<Stream<String>> {}

  static class ReturnsCallable extends Returns<Callable<String>> {}

  static class ReturnsDeferred extends Returns<DeferredResult<String>> {}

  static class ReturnsOwnFuture extends Returns<FutureTask<String>> {}

  static class ReturnsNested extends Returns<Mono<ResponseEntity<Flux<String>>>> {}

  static class ReturnsOptional extends Returns<Optional<Stream<String>>> {}

  static class ReturnsMap extends Returns<Map<String, List<Mono<String>>>> {}

  static class ReturnsArray extends Returns<FutureTask<String>[]> {}

  interface Report extends StreamingResponseBody {}

  static class ReturnsOwnBody extends Returns<Report> {}

  interface Tree extends List<Tree> {}

  static class ReturnsTree extends Returns<Tree> {}

  @Test
  void aResultThatHoldsItsOwnTypeIsFine() {
    RUNNER.withBean(ReturnsTree.class).run(context -> assertThat(context).hasNotFailed());
  }

  static Stream<Arguments> faults() {
    return Stream.of(false, true)
        .flatMap(lazy ->
            Stream.of(
                arguments(lazy, Misspelt.class, "work names no executor-guard pool"),
                arguments(lazy, Misspelt.class, "use one of [a, b]"),
                arguments(lazy, NotAPool.class, "work names no executor-guard pool"),
                arguments(lazy, Private.class, "work: a proxy cannot reach a private"),
                arguments(lazy, InheritedPrivate.class, "work: a proxy cannot reach a private"),
                arguments(lazy, Static.class, "work: a proxy cannot reach a static"),
                arguments(lazy, FinalMethod.class, "work: a proxy cannot reach a final"),
                arguments(lazy, FinalClass.class, "get: a proxy cannot extend a final"),
                arguments(lazy, PrivateHandler.class, "work: a proxy cannot reach a private"),
                arguments(lazy, ReturnsFlux.class, "work: the work of its Flux"),
                arguments(lazy, ReturnsStream.class, "work: the work of its Stream"),
                arguments(lazy, ReturnsCallable.class, "work: the work of its Callable"),
                arguments(lazy, ReturnsDeferred.class, "work: the work of its DeferredResult"),
                arguments(lazy, ReturnsOwnFuture.class, "work: the work of its FutureTask"),
                arguments(lazy, ReturnsNested.class, "work: the work of its Flux"),
                arguments(lazy, ReturnsOptional.class, "work: the work of its Stream"),
                arguments(lazy, ReturnsMap.class, "work: the work of its Mono"),
                arguments(lazy, ReturnsArray.class, "work: the work of its FutureTask"),
                arguments(lazy, ReturnsOwnBody.class, "work: the work of its Report"),
                arguments(lazy, AlsoAsync.class, "work: it is also @Async")));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void anAnnotationThatCannotWorkStopsTheStart(boolean lazy, Class<?> bean, String message) {
    RUNNER
        .withInitializer(context -> {
          if (lazy) {
            context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor());
          }
        })
        .withBean(bean)
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContainingAll("@Guarded", bean.getSimpleName(), message));
  }

  @Test
  void aFinalClassIsFineBehindAnInterfaceProxy() {
    RUNNER
        .withPropertyValues("spring.aop.proxy-target-class=false")
        .withBean("supplier", FinalClass.class)
        .run(context ->
            assertThat(context.getBean("supplier", Supplier.class).get()).isEqualTo("a-1"));
  }
}
