package io.github.executorguard.internal.boot.settings;

import io.github.executorguard.PoolGroup;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The keys under {@code executor-guard} that belong to no pool. The configuration metadata is
 * generated from this type. It is not a bean: {@link SettingsBinder} binds it under the same rules
 * as a pool's keys, which are stricter than Boot's.
 *
 * @param enableAsync Whether declaring a pool switches asynchronous methods on when the application
 *     has not done so.
 * @param checks What a finding of the start-up checks does: warn, fail or off.
 * @param synchronous Whether every pool runs its tasks in the caller. For tests only.
 */
@ConfigurationProperties(RawProperty.PREFIX)
public record GlobalProperties(
    @DefaultValue("true") boolean enableAsync,
    @DefaultValue("warn") CheckMode checks,
    @DefaultValue("false") boolean synchronous,
    @DefaultValue ShutdownProperties shutdown,
    @DefaultValue WebProperties web,
    @DefaultValue DurableProperties durable) {

  /**
   * What binding no key gives. Boot's binder takes tens of milliseconds to say so, at first use.
   */
  static final GlobalProperties DEFAULTS =
      new GlobalProperties(
          true,
          CheckMode.WARN,
          false,
          new ShutdownProperties(PoolGroup.DEFAULT_SHUTDOWN_TIMEOUT, null),
          new WebProperties(503, Duration.ofSeconds(1)),
          new DurableProperties(
              InitializeSchema.EMBEDDED,
              Duration.ofSeconds(10),
              10,
              DataSize.ofKilobytes(256),
              Duration.ofSeconds(1),
              Duration.ofSeconds(1),
              true));

  public enum CheckMode {
    WARN,
    FAIL,
    OFF
  }

  public enum InitializeSchema {
    EMBEDDED,
    ALWAYS,
    NEVER
  }

  /**
   * How the pools close.
   *
   * @param timeout How long all pools together may drain when the application closes.
   * @param platformGrace How long the platform waits before it kills the process, such as
   *     Kubernetes' grace period, for the checks.
   */
  public record ShutdownProperties(Duration timeout, @Nullable Duration platformGrace) {
    public ShutdownProperties {
      timeout = Objects.requireNonNullElse(timeout, PoolGroup.DEFAULT_SHUTDOWN_TIMEOUT);
    }
  }

  /**
   * How a rejection reaches an HTTP client.
   *
   * @param rejectionStatus HTTP status of a request that a pool refuses: 503 or 429.
   * @param retryAfter What the Retry-After header of that response advises.
   */
  public record WebProperties(
      @DefaultValue("503") int rejectionStatus, @DefaultValue("1s") Duration retryAfter) {}

  /**
   * How durable tasks are stored and retried.
   *
   * @param initializeSchema When the tables of durable tasks are created: embedded (in an embedded
   *     database only), always or never.
   * @param heartbeat How often a running durable task shows that its process is alive.
   * @param maxAttempts How many times a durable task is tried.
   * @param maxPayloadSize Largest stored form of a durable task's argument.
   * @param pollInterval How often a table is searched for due tasks.
   * @param retryDelay First back-off after a durable task fails.
   * @param run Whether this instance runs durable tasks. If not, it only stores them.
   */
  public record DurableProperties(
      @DefaultValue("embedded") InitializeSchema initializeSchema,
      @DefaultValue("10s") Duration heartbeat,
      @DefaultValue("10") int maxAttempts,
      @DefaultValue("256KB") DataSize maxPayloadSize,
      @DefaultValue("1s") Duration pollInterval,
      @DefaultValue("1s") Duration retryDelay,
      @DefaultValue("true") boolean run) {}
}
