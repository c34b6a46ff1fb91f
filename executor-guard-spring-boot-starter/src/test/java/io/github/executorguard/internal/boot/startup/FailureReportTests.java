package io.github.executorguard.internal.boot.startup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.executorguard.Guarded;
import io.github.executorguard.TaskKey;
import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import io.github.executorguard.durable.Durable;
import io.github.executorguard.durable.DurableAutoConfiguration;
import io.github.executorguard.guarded.GuardedAutoConfiguration;
import io.github.executorguard.operations.ExecutorGuardOperationsAutoConfiguration;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.scheduling.annotation.Async;

/** Each kind of refusal reaches the user as Boot's report, with a description and an action. */
@ExtendWith(OutputCaptureExtension.class)
class FailureReportTests {
  @ImportAutoConfiguration({
    PropertyPlaceholderAutoConfiguration.class,
    ExecutorGuardAutoConfiguration.class,
    GuardedAutoConfiguration.class,
    DurableAutoConfiguration.class,
    ExecutorGuardOperationsAutoConfiguration.class
  })
  static class Application {}

  static class NoAnnotation {}

  static class UnknownAsyncPool {
    @Async("mial")
    public void send() {}
  }

  static class UnknownGuardedPool {
    @Guarded("post")
    public void send() {}
  }

  static class UnresolvedPoolName {
    @Guarded("${missing}")
    public void send() {}
  }

  static class StaticGuarded {
    @Guarded("mail")
    public static void send() {}
  }

  static class DurableWithoutArgument {
    @Durable(value = "mail", name = "send")
    public void send() {}
  }

  static class DurableWithoutDatabase {
    @Durable(value = "mail", name = "send")
    public void send(String text) {}
  }

  static class MisspeltKey {
    @Async("mail")
    @TaskKey("#too")
    public void send(String to) {}
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        Arguments.of(
            NoAnnotation.class, "[shutdown-too-short]", "set executor-guard.checks to warn"),
        Arguments.of(UnknownAsyncPool.class, "matches no executor", "pools.mial.core-size"),
        Arguments.of(UnknownGuardedPool.class, "names no executor-guard pool", "one of [mail]"),
        Arguments.of(UnresolvedPoolName.class, "'${missing}' has a placeholder", "Define it"),
        Arguments.of(MisspeltKey.class, "#too, which is not a parameter", "#to]"),
        Arguments.of(StaticGuarded.class, "cannot reach a static method", "Remove 'static'"),
        Arguments.of(DurableWithoutArgument.class, "take one argument", "in a record"),
        Arguments.of(DurableWithoutDatabase.class, "one DataSource", "spring.datasource.url"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void aRefusalIsReportedWithoutAStackTrace(
      Class<?> bean, String problem, String fix, CapturedOutput output) {
    SpringApplicationBuilder application =
        new SpringApplicationBuilder(bean, Application.class)
            .web(WebApplicationType.NONE)
            .properties(
                "executor-guard.checks=" + (bean == NoAnnotation.class ? "fail" : "off"),
                "executor-guard.pools.mail.core-size=1",
                "executor-guard.pools.mail.timeout=1m");

    assertThatThrownBy(application::run).hasStackTraceContaining(problem);

    assertThat(output)
        .containsSubsequence("APPLICATION FAILED TO START", "Description:", problem, "Action:", fix)
        .doesNotContain("\tat ");
  }
}
