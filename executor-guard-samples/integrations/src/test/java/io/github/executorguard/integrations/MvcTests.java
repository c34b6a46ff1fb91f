package io.github.executorguard.integrations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.executorguard.GuardedExecutor;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.security.task.DelegatingSecurityContextAsyncTaskExecutor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Spring MVC submits a controller's {@code Callable}, and never looks at the future. */
class MvcTests {
  @RestController
  static class Api implements WebMvcConfigurer {
    private final GuardedExecutor work;
    private final Environment environment;

    Api(GuardedExecutor work, Environment environment) {
      this.work = work;
      this.environment = environment;
    }

    @Override
    public void configureAsyncSupport(AsyncSupportConfigurer configurer) {
      configurer.setDefaultTimeout(Duration.ofHours(1).toMillis());
      configurer.setTaskExecutor(
          environment.getRequiredProperty("wrapped", Boolean.class)
              ? new DelegatingSecurityContextAsyncTaskExecutor(work)
              : work);
    }

    @GetMapping("/")
    Callable<String> answer() {
      return () -> "done";
    }
  }

  private static ConfigurableApplicationContext start(boolean wrapped, String setting) {
    return Maker.GUARDED.run(
        List.of(Api.class),
        "spring.main.web-application-type=servlet",
        "wrapped=" + wrapped,
        "executor-guard.pools.work." + setting);
  }

  private static CompletableFuture<Integer> status(ConfigurableApplicationContext context) {
    URI uri =
        URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"));
    return HttpClient.newHttpClient()
        .sendAsync(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.discarding())
        .thenApply(HttpResponse::statusCode);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFullPoolThatDropsAnswers503(boolean wrapped) {
    try (var context = start(wrapped, "rejection=drop")) {
      GuardedExecutor pool = context.getBean(GuardedExecutor.class);
      pool.stop();
      IntStream.range(0, 102).forEach(i -> pool.submit(() -> {}));

      assertThat(status(context).join()).isEqualTo(503);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRequestThatWaitedLongerThanTheTimeoutIsStillAnswered(boolean wrapped) {
    try (var context = start(wrapped, "timeout=1s")) {
      GuardedExecutor pool = context.getBean(GuardedExecutor.class);
      pool.stop();
      CompletableFuture<Integer> status = status(context);
      await().forever().until(() -> pool.getQueueSize() == 1);
      Future<?> behind = pool.submit(() -> {});
      await().forever().until(behind::isDone);

      pool.start();

      assertThat(status.join()).isEqualTo(200);
    }
  }
}
