package io.github.executorguard;

import io.github.executorguard.internal.diagnosis.SettingsChecker;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Finds settings that are valid but will not do what their author hopes. */
public final class Checks {

  /**
   * What an application's pools have to live with.
   *
   * @param shutdownTimeout how long the pools may drain
   * @param webDrain how long the web server may drain before that
   * @param platformGrace how long the platform waits before it kills the process, if known
   * @param requestThreads the server's platform threads, if they are limited
   * @param connections the size of the connection pool, if it is known
   */
  public record Limits(
      Duration shutdownTimeout,
      Duration webDrain,
      @Nullable Duration platformGrace,
      OptionalInt requestThreads,
      OptionalInt connections) {}

  private Checks() {}

  /** Returns what is wrong with each pool, then with all together; nothing if they are sound. */
  public static List<Finding> run(List<PoolPlan> pools, Limits limits) {
    return SettingsChecker.run(pools, limits);
  }
}
