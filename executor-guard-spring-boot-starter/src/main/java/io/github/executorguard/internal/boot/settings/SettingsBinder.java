package io.github.executorguard.internal.boot.settings;

import io.github.executorguard.PoolProfile;
import io.github.executorguard.internal.boot.settings.GlobalProperties.DurableProperties;
import io.github.executorguard.internal.boot.settings.NamedSections.NamedSection;
import io.github.executorguard.internal.settings.InvalidSettingException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** Binds and validates the values of {@link RawSettings}. */
final class SettingsBinder {
  /** Longer than any use, and short enough that a sum of nanoseconds cannot overflow. */
  private static final Duration LONGEST = Duration.ofDays(365);

  /** The name goes into SQL without quotes. PostgreSQL cuts a name off after 63 characters. */
  private static final Pattern TABLE =
      Pattern.compile("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,62}");

  private SettingsBinder() {}

  static ExecutorGuardSettings bind(RawSettings raw) {
    // A profile that no pool uses must be valid too.
    raw.profiles.all().forEach(profile -> profile.section().bind(PoolProperties.class));
    Map<String, PoolProfile> pools = new LinkedHashMap<>();
    Map<String, String> tables = new LinkedHashMap<>();
    for (NamedSection pool : raw.pools.all()) {
      PoolProperties properties = raw.bindPool(pool);
      pools.put(pool.name(), profile(pool, properties));
      String table = properties.durableTable();
      if (table != null) {
        if (!TABLE.matcher(table).matches()) {
          throw pool.section()
              .invalid(
                  "durable-table",
                  "is not a table name",
                  "Use up to 63 letters, digits and underscores, as in mail_tasks or jobs.mail_tasks");
        }
        tables.put(pool.name(), table);
      }
    }
    return new ExecutorGuardSettings(
        global(raw.global), Collections.unmodifiableMap(pools), Map.copyOf(tables));
  }

  private static PoolProfile profile(NamedSection pool, PoolProperties properties) {
    try {
      return properties.toProfile(pool.name());
    } catch (InvalidSettingException invalid) {
      if (invalid.key().equals("name")) {
        throw pool.declaration()
            .invalid("has a pool name that " + invalid.problem(), invalid.fix());
      }
      throw pool.section()
          .invalid(invalid.key(), invalid.problem(), invalid.fix())
          .at(pool.declaration().origin());
    }
  }

  private static GlobalProperties global(Section keys) {
    if (keys.isEmpty()) {
      return GlobalProperties.DEFAULTS;
    }
    GlobalProperties global = keys.bind(GlobalProperties.class);
    requireRange(keys, "shutdown.timeout", global.shutdown().timeout(), 0);
    requireRange(keys, "shutdown.platform-grace", global.shutdown().platformGrace(), 0);
    requireRange(keys, "web.retry-after", global.web().retryAfter(), 0);
    if (global.web().rejectionStatus() != 503 && global.web().rejectionStatus() != 429) {
      throw keys.invalid("web.rejection-status", "is not a status of overload", "Use 503 or 429");
    }
    DurableProperties durable = global.durable();
    requireRange(keys, "durable.heartbeat", durable.heartbeat(), 1);
    requireRange(keys, "durable.poll-interval", durable.pollInterval(), 1);
    requireRange(keys, "durable.retry-delay", durable.retryDelay(), 1);
    if (durable.maxAttempts() < 1) {
      throw keys.invalid("durable.max-attempts", "is not positive", "Set it to 1 or more");
    }
    DataSize payload = durable.maxPayloadSize();
    if (payload.toBytes() < 1 || payload.compareTo(DataSize.ofGigabytes(1)) > 0) {
      throw keys.invalid(
          "durable.max-payload-size", "is out of range", "Set it between 1B and 1GB");
    }
    return global;
  }

  private static void requireRange(
      Section keys, String key, @Nullable Duration value, int minMillis) {
    if (value != null
        && (value.compareTo(Duration.ofMillis(minMillis)) < 0 || value.compareTo(LONGEST) > 0)) {
      throw keys.invalid(
          key,
          "is out of range",
          "Set it between %dms and %dd".formatted(minMillis, LONGEST.toDays()));
    }
  }
}
