package io.github.executorguard.internal.boot.durable.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A pool's table. The name goes into SQL unquoted, so it is held to what needs no quotes. */
public final class TableNames {
  static final int MAX_LENGTH = 63;

  private static final Pattern SPELLABLE = Pattern.compile("[A-Za-z0-9._-]+");

  private TableNames() {}

  public static String of(String pool, @Nullable String configured) {
    return configured == null ? derive(pool) : configured.toLowerCase(Locale.ROOT);
  }

  public static String key(String pool) {
    return "executor-guard.pools." + pool + ".durable-table";
  }

  /** Part of the stored format: a change here would leave existing tables behind. */
  private static String derive(String pool) {
    String table =
        ("durable_" + pool.replaceAll("([a-z0-9])([A-Z])", "$1_$2"))
            .replaceAll("[^A-Za-z0-9]+", "_")
            .toLowerCase(Locale.ROOT);
    if (SPELLABLE.matcher(pool).matches() && table.length() <= MAX_LENGTH) {
      return table;
    }
    CRC32 checksum = new CRC32();
    checksum.update(pool.getBytes(UTF_8));
    String stem = table.substring(0, Math.min(table.length(), MAX_LENGTH - 9));
    return "%s%s%08x".formatted(stem, stem.endsWith("_") ? "" : "_", checksum.getValue());
  }
}
