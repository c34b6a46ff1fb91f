package io.github.executorguard.autoconfigure;

import io.github.executorguard.PoolProfile;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.util.unit.DataSize;

/**
 * The validated settings under {@code executor-guard}. Immutable. The bean of this type holds them
 * as they were at start-up, and exists even when no pool is declared.
 *
 * @param enableAsync whether declaring a pool switches {@code @Async} on
 * @param checks what a finding of the start-up checks does
 * @param shutdown how the pools close
 * @param web how a refusal reaches an HTTP client
 * @param durable how durable tasks are stored and retried
 * @param pools the profile of each declared pool, by bean name
 * @param durableTables the {@code durable-table} of each pool that has one, by bean name
 */
public record ExecutorGuardSettings(
    boolean enableAsync,
    Checks checks,
    Shutdown shutdown,
    Web web,
    Durable durable,
    Map<String, PoolProfile> pools,
    Map<String, String> durableTables) {

  /** Copies the maps, keeping their order. */
  public ExecutorGuardSettings {
    pools = Collections.unmodifiableMap(new LinkedHashMap<>(pools));
    durableTables = Collections.unmodifiableMap(new LinkedHashMap<>(durableTables));
  }

  /**
   * Reads the settings as the environment has them now.
   *
   * @throws IllegalArgumentException if one is unknown or invalid; its message has the key, the
   *     value and the fix
   */
  public static ExecutorGuardSettings from(Environment environment) {
    return SettingsBinder.bind(WrittenSettings.in(environment));
  }

  /** What a finding of the start-up checks does. */
  public enum Checks {
    /** It is logged. */
    WARN,
    /** It stops the start. */
    FAIL,
    /** The checks do not run. */
    OFF
  }

  /** When the table of durable tasks is created. */
  public enum InitializeSchema {
    /** In an embedded database only. */
    EMBEDDED,
    /** In any database. */
    ALWAYS,
    /** Never: the application's migrations create it. */
    NEVER
  }

  /**
   * How the pools close.
   *
   * @param timeout how long all pools together may drain
   * @param platformGrace how long the platform waits before it kills the process, if declared
   */
  public record Shutdown(Duration timeout, @Nullable Duration platformGrace) {}

  /**
   * How a refusal reaches an HTTP client.
   *
   * @param rejectionStatus 503 or 429
   * @param retryAfter what the {@code Retry-After} header advises
   */
  public record Web(int rejectionStatus, Duration retryAfter) {}

  /**
   * How durable tasks are stored and retried.
   *
   * @param initializeSchema when the table is created
   * @param heartbeat how often a running task shows that its process is alive
   * @param maxAttempts how many times a task is tried
   * @param maxPayloadSize the largest stored form of a task's argument
   * @param pollInterval how often the table is searched for due tasks
   * @param retryDelay the first back-off after a failure
   */
  public record Durable(
      InitializeSchema initializeSchema,
      Duration heartbeat,
      int maxAttempts,
      DataSize maxPayloadSize,
      Duration pollInterval,
      Duration retryDelay) {}
}
