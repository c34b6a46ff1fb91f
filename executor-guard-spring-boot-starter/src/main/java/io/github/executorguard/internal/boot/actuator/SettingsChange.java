package io.github.executorguard.internal.boot.actuator;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.boot.settings.ValueRules;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** The fields of a POST to a pool, as they were written. A bad one throws when it is applied. */
record SettingsChange(
    @Nullable String coreSize,
    @Nullable String maxSize,
    @Nullable String queueCapacity,
    @Nullable String timeout,
    @Nullable String maxThreadsPerKey,
    @Nullable String key,
    @Nullable String weight)
    implements Consumer<PoolProfile.Builder> {

  boolean isEmpty() {
    return Stream.of(coreSize, maxSize, queueCapacity, timeout, maxThreadsPerKey, key, weight)
        .allMatch(Objects::isNull);
  }

  @Override
  public void accept(PoolProfile.Builder settings) {
    if (isEmpty()) {
      throw new IllegalArgumentException(
          "Nothing to change. Give one or more of coreSize, maxSize, queueCapacity, timeout,"
              + " maxThreadsPerKey, or key and weight.");
    }
    if (coreSize != null) {
      settings.coreSize(EndpointRequests.parseInt("coreSize", coreSize));
    }
    if (maxSize != null) {
      settings.maxSize(EndpointRequests.parseInt("maxSize", maxSize));
    }
    if (queueCapacity != null) {
      settings.queueCapacity(EndpointRequests.parseInt("queueCapacity", queueCapacity));
    }
    if (timeout != null) {
      settings.timeout(timeout.equals("none") ? null : parseTimeout(timeout));
    }
    if (maxThreadsPerKey != null) {
      settings.maxThreadsPerKey(
          maxThreadsPerKey.equals("none")
              ? null
              : EndpointRequests.parseInt("maxThreadsPerKey", maxThreadsPerKey));
    }
    if (key != null && weight != null) {
      settings.weight(key, weight.equals("none") ? null : parseWeight(weight));
    } else if (key != null || weight != null) {
      throw new IllegalArgumentException("Give key and weight together.");
    }
  }

  private static double parseWeight(String text) {
    if (ValueRules.isAmbiguous(text, Double.class)) {
      throw new IllegalArgumentException(
          "weight '%s' is not a number. Write one, as in 2 or 0.5, or none.".formatted(text));
    }
    return Double.parseDouble(text);
  }

  private static Duration parseTimeout(String text) {
    String fix = "Write a whole number and a unit, as in 250ms or 30s, or none.";
    if (ValueRules.lacksUnit(text)) {
      throw new IllegalArgumentException("timeout '%s' has no unit. %s".formatted(text, fix));
    }
    try {
      return DurationStyle.detectAndParse(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "timeout '%s' is not a duration. %s".formatted(text, fix), e);
    }
  }
}
