package io.github.executorguard.internal.boot.actuator;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.boot.settings.ValueRules;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** The fields of a POST to a pool, as they were written. A bad one throws when it is applied. */
record SettingsChange(
    @Nullable String coreSize,
    @Nullable String maxSize,
    @Nullable String queueCapacity,
    @Nullable String timeout)
    implements Consumer<PoolProfile.Builder> {

  boolean isEmpty() {
    return coreSize == null && maxSize == null && queueCapacity == null && timeout == null;
  }

  @Override
  public void accept(PoolProfile.Builder settings) {
    if (isEmpty()) {
      throw new IllegalArgumentException(
          "Nothing to change. Give one or more of coreSize, maxSize, queueCapacity, timeout.");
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
