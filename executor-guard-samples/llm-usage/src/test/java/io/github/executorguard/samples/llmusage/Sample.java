package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.PoolGroup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The sample, in the test's own JVM, on a free port and with a data folder of its own. */
final class Sample implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final ConfigurableApplicationContext context;
  final GuardedExecutor pool;
  final JdbcClient jdbc;
  final Client http;

  Sample(Path data, String... settings) {
    this(new SpringApplicationBuilder(), data, settings);
  }

  Sample(SpringApplicationBuilder builder, Path data, String... settings) {
    context = builder.sources(LlmUsageApplication.class).run(arguments(data, settings));
    pool = context.getBean("usageExecutor", GuardedExecutor.class);
    jdbc = context.getBean(JdbcClient.class);
    http = new Client(context.getEnvironment().getRequiredProperty("local.server.port", int.class));
  }

  static Sample withDelay(DatabaseDelay delay, Path data, String... settings) {
    return new Sample(
        new SpringApplicationBuilder()
            .initializers((GenericApplicationContext context) ->
                context.registerBean(
                    "testDelay", DatabaseDelay.class, () -> delay, b -> b.setPrimary(true))),
        data,
        settings);
  }

  static String[] arguments(Path data, String... settings) {
    return Stream.concat(Stream.of("server.port=0", "sample.data=" + data), Stream.of(settings))
        .map(setting -> "--" + setting)
        .toArray(String[]::new);
  }

  void awaitIdle() {
    assertThat(PoolGroup.of(context).awaitIdle(PATIENCE)).isTrue();
  }

  long rowsOnceIdle() {
    awaitIdle();
    return http.get("/usage").required("requests").asLong();
  }

  @Override
  public void close() {
    context.close();
  }
}
