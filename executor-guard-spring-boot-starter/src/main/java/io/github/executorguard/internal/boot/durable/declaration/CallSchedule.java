package io.github.executorguard.internal.boot.durable.declaration;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.settings.GlobalProperties.DurableProperties;
import io.github.executorguard.internal.boot.settings.ValueRules;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.Assert;

/** When a method's calls are first tried, and when they are tried again. */
public record CallSchedule(Duration delay, int maxAttempts, Duration retryDelay) {
  /** A longer wait would hide that the fault has been mended. */
  private static final double CEILING_MILLIS = Duration.ofHours(1).toMillis();

  private static final double JITTER = 0.2;

  /** Keeps a due time far from the one that marks a dead call. */
  private static final Duration LONGEST = Duration.ofDays(36_500);

  /** Reads the annotation's attributes, and takes the global settings for those left empty. */
  public static CallSchedule of(
      DurableMethod method, DurableProperties global, ConfigurableBeanFactory beans) {
    Durable durable = requireNonNull(DurableMethod.annotationOn(method.method()));
    try {
      String delay = resolve(beans, durable.delay());
      String attempts = resolve(beans, durable.maxAttempts());
      String retryDelay = resolve(beans, durable.retryDelay());
      int maxAttempts = attempts.isEmpty() ? global.maxAttempts() : Integer.parseInt(attempts);
      Assert.isTrue(maxAttempts > 0, "maxAttempts must be 1 or more");
      return new CallSchedule(
          delay.isEmpty() ? Duration.ZERO : duration(delay, 0),
          maxAttempts,
          retryDelay.isEmpty() ? global.retryDelay() : duration(retryDelay, 1));
    } catch (IllegalArgumentException e) {
      throw method
          .refusal(
              "has a bad maxAttempts, retryDelay or delay: " + e.getMessage(),
              "Write them as in maxAttempts = \"5\", retryDelay = \"30s\", delay = \"${mail.delay:10m}\"")
          .causedBy(e);
    }
  }

  private static String resolve(ConfigurableBeanFactory beans, String text) {
    return Objects.toString(new EmbeddedValueResolver(beans).resolveStringValue(text), "").strip();
  }

  private static Duration duration(String text, int minMillis) {
    Assert.isTrue(!ValueRules.lacksUnit(text), "'" + text + "' has no unit");
    Duration value = DurationStyle.detectAndParse(text);
    Assert.isTrue(
        value.compareTo(Duration.ofMillis(minMillis)) >= 0 && value.compareTo(LONGEST) <= 0,
        "'" + text + "' is out of range");
    return value;
  }

  /**
   * Doubles up to an hour or the first delay. It adds up to a fifth at random, so that calls which
   * failed together do not return together.
   */
  public Duration delayAfter(int failures) {
    double first = (double) retryDelay.toMillis();
    double millis = Math.min(Math.scalb(first, failures - 1), Math.max(first, CEILING_MILLIS));
    return Duration.ofMillis(
        (long) (millis * (1 + ThreadLocalRandom.current().nextDouble(JITTER))));
  }
}
