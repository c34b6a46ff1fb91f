package io.github.executorguard.internal.boot.durable.wiring;

import io.github.executorguard.internal.boot.durable.declaration.DurableMethod;
import io.github.executorguard.internal.boot.durable.payload.Jackson2Json;
import io.github.executorguard.internal.boot.durable.payload.Jackson3Json;
import io.github.executorguard.internal.boot.durable.payload.Json;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.util.ClassUtils;

/** The optional libraries that durable work cannot do without. */
final class Requirements {
  static final String SPRING_JDBC = "org.springframework.jdbc.core.JdbcTemplate";

  /** A type that old releases, which this is not tested with, lack. */
  private static final String DB_SCHEDULER = "com.github.kagkarlsson.scheduler.Resolvable";

  private static final String DEPENDENCY = "com.github.kagkarlsson:db-scheduler:16.12.0";
  private static final String JACKSON_2 = "com.fasterxml.jackson.databind.ObjectMapper";
  private static final String JACKSON_3 = "tools.jackson.databind.ObjectMapper";

  private Requirements() {}

  static void check(DurableMethod method, @Nullable ClassLoader loader) {
    method.require(
        ClassUtils.isPresent(DB_SCHEDULER, loader),
        "needs db-scheduler, which is missing or too old",
        "Add the dependency " + DEPENDENCY);
    method.require(
        ClassUtils.isPresent(SPRING_JDBC, loader),
        "needs spring-jdbc",
        "Add the dependency spring-boot-starter-jdbc");
    method.require(
        ClassUtils.isPresent(JACKSON_2, loader) || ClassUtils.isPresent(JACKSON_3, loader),
        "needs Jackson 2 or 3",
        "Add the dependency spring-boot-starter-json");
  }

  /** With both at hand, takes the one that Boot does, for which the payloads are annotated. */
  static Json json(@Nullable ClassLoader loader) {
    boolean two =
        ClassUtils.isPresent(JACKSON_2, loader)
            && (SpringBootVersion.getVersion().startsWith("3.")
                || !ClassUtils.isPresent(JACKSON_3, loader));
    return two ? Jackson2Json.create() : Jackson3Json.create();
  }
}
