package io.github.executorguard.internal.boot.settings;

import io.github.executorguard.PoolProfile;
import java.util.Map;
import org.springframework.core.env.Environment;

/**
 * The validated settings under {@code executor-guard}. The bean of this type holds them as they
 * were at start-up, and exists even when no pool is declared.
 *
 * @param pools the profile of each declared pool, by bean name
 * @param durableTables the {@code durable-table} of each pool that has one, by bean name
 */
public record ExecutorGuardSettings(
    GlobalProperties global, Map<String, PoolProfile> pools, Map<String, String> durableTables) {

  /**
   * Reads the settings as the environment has them now.
   *
   * @throws StartupException if one is unknown or invalid
   */
  public static ExecutorGuardSettings from(Environment environment) {
    return SettingsBinder.bind(RawSettings.in(environment));
  }
}
