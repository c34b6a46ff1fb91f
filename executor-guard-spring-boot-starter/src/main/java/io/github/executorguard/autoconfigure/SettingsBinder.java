package io.github.executorguard.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.github.executorguard.InvalidSettingException;
import io.github.executorguard.PoolProfile;
import io.github.executorguard.autoconfigure.ExecutorGuardSettings.Checks;
import io.github.executorguard.autoconfigure.ExecutorGuardSettings.Durable;
import io.github.executorguard.autoconfigure.ExecutorGuardSettings.InitializeSchema;
import io.github.executorguard.autoconfigure.ExecutorGuardSettings.Shutdown;
import io.github.executorguard.autoconfigure.ExecutorGuardSettings.Web;
import io.github.executorguard.autoconfigure.NamedSections.Named;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** Reads and validates the values of {@link WrittenSettings}. The global defaults live here. */
final class SettingsBinder {
  static final List<String> GLOBAL_KEYS =
      List.of(
          "enable-async",
          "checks",
          "shutdown.timeout",
          "shutdown.platform-grace",
          "web.rejection-status",
          "web.retry-after",
          "durable.initialize-schema",
          "durable.heartbeat",
          "durable.max-attempts",
          "durable.max-payload-size",
          "durable.poll-interval",
          "durable.retry-delay");

  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Duration MILLISECOND = Duration.ofMillis(1);
  private static final Duration LONGEST = Duration.ofDays(365);
  private static final Pattern TABLE = Pattern.compile("([A-Za-z_]\\w*\\.)?[A-Za-z_]\\w*");

  private SettingsBinder() {}

  static ExecutorGuardSettings bind(WrittenSettings written) {
    // A profile that no pool uses yet must still be readable.
    written.profiles.all().forEach(profile -> PoolProperties.of(profile.section()));
    Map<String, PoolProfile> pools = new LinkedHashMap<>();
    Map<String, String> tables = new LinkedHashMap<>();
    for (Named pool : written.pools.all()) {
      PoolProperties properties = properties(pool, written);
      pools.put(pool.name(), profile(pool, properties));
      String table = properties.durableTable();
      if (table != null) {
        if (!TABLE.matcher(table).matches()) {
          throw pool.section()
              .invalid(
                  "durable-table",
                  "is not a table name",
                  "Use letters, digits and underscores, as in mail_tasks or jobs.mail_tasks");
        }
        tables.put(pool.name(), table);
      }
    }
    Section global = written.global;
    return new ExecutorGuardSettings(
        enableAsync(global),
        requireNonNullElse(global.get("checks", Checks.class), Checks.WARN),
        shutdown(global),
        web(global),
        durable(global),
        pools,
        tables);
  }

  static boolean enableAsync(Section global) {
    return requireNonNullElse(global.get("enable-async", Boolean.class), true);
  }

  /** Returns a pool's own keys, over those of its profile. */
  static PoolProperties properties(Named pool, WrittenSettings written) {
    inheritProfile(pool.section(), written.profiles);
    return PoolProperties.of(pool.section());
  }

  private static void inheritProfile(Section pool, NamedSections profiles) {
    String name = pool.get("profile", String.class);
    if (name != null) {
      String fix =
          profiles.names().isEmpty()
              ? "Declare it under executor-guard.profiles"
              : Spelling.suggest(name, profiles.names());
      pool.inherit(
          profiles
              .find(name)
              .orElseThrow(() -> pool.invalid("profile", "is not a declared profile", fix))
              .section());
    }
  }

  private static PoolProfile profile(Named pool, PoolProperties properties) {
    try {
      return properties.toProfile(pool.name());
    } catch (InvalidSettingException invalid) {
      if (invalid.key().equals("name")) {
        throw pool.declaration()
            .invalid("has a pool name that " + invalid.problem(), invalid.fix());
      }
      if (pool.section().has(invalid.key())) {
        throw pool.section().invalid(invalid.key(), invalid.problem(), invalid.fix());
      }
      throw new StartupException(
          "executor-guard.pools.%s.%s %s".formatted(pool.name(), invalid.key(), invalid.problem()),
          invalid.fix(),
          pool.declaration().origin());
    }
  }

  private static Shutdown shutdown(Section global) {
    return new Shutdown(
        requireNonNullElse(
            duration(global, "shutdown.timeout", Duration.ZERO), Duration.ofSeconds(25)),
        duration(global, "shutdown.platform-grace", Duration.ZERO));
  }

  private static Web web(Section global) {
    int status = requireNonNullElse(global.get("web.rejection-status", Integer.class), 503);
    if (status != 503 && status != 429) {
      throw global.invalid("web.rejection-status", "is not a status of overload", "Use 503 or 429");
    }
    return new Web(
        status, requireNonNullElse(duration(global, "web.retry-after", Duration.ZERO), SECOND));
  }

  private static Durable durable(Section global) {
    int attempts = requireNonNullElse(global.get("durable.max-attempts", Integer.class), 10);
    if (attempts < 1) {
      throw global.invalid("durable.max-attempts", "is not positive", "Set it to 1 or more");
    }
    DataSize payload =
        requireNonNullElse(
            global.get("durable.max-payload-size", DataSize.class), DataSize.ofKilobytes(256));
    if (payload.toBytes() < 1 || payload.compareTo(DataSize.ofGigabytes(1)) > 0) {
      throw global.invalid(
          "durable.max-payload-size", "is out of range", "Set it between 1B and 1GB");
    }
    return new Durable(
        requireNonNullElse(
            global.get("durable.initialize-schema", InitializeSchema.class),
            InitializeSchema.EMBEDDED),
        requireNonNullElse(
            duration(global, "durable.heartbeat", MILLISECOND), Duration.ofSeconds(10)),
        attempts,
        payload,
        requireNonNullElse(duration(global, "durable.poll-interval", MILLISECOND), SECOND),
        requireNonNullElse(duration(global, "durable.retry-delay", MILLISECOND), SECOND));
  }

  private static @Nullable Duration duration(Section global, String key, Duration least) {
    Duration value = global.get(key, Duration.class);
    if (value != null && (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0)) {
      throw global.invalid(
          key,
          "is out of range",
          "Set it between %dms and %dd".formatted(least.toMillis(), LONGEST.toDays()));
    }
    return value;
  }
}
