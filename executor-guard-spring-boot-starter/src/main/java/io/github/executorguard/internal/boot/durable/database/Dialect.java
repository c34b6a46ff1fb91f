package io.github.executorguard.internal.boot.durable.database;

import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.startup.StartupException;
import io.github.executorguard.internal.text.Text;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Calendar;
import java.util.Locale;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;

/** What differs between the supported databases. */
public enum Dialect {
  H2,
  POSTGRESQL,
  MYSQL,
  MARIADB;

  static Dialect of(DatabaseMetaData database) throws SQLException {
    String product = database.getDatabaseProductName();
    String version = database.getDatabaseProductVersion();
    return switch (product) {
      case "H2" -> H2;
      case "PostgreSQL" -> POSTGRESQL;
      // MySQL's driver calls MariaDB's server MySQL.
      case "MySQL", "MariaDB" -> version.contains("MariaDB") ? MARIADB : MYSQL;
      default ->
          throw new StartupException(
              "@Durable works on PostgreSQL, MySQL, MariaDB and H2, not on " + product,
              "Make a DataSource for one of those the primary one");
    };
  }

  public boolean isInnoDb() {
    return this == MYSQL || this == MARIADB;
  }

  /** Returns a table's template: "schema" or "ordered". MariaDB uses MySQL's. */
  ClassPathResource script(String name) {
    return new ClassPathResource(
        name + "-" + Text.of(isInnoDb() ? MYSQL : this) + ".sql", Durable.class);
  }

  /**
   * Returns a time as a statement's parameter. InnoDB's columns have no zone, and hold UTC. The
   * databases would round to microseconds, which may be into the future.
   */
  public Object parameter(Instant instant) {
    OffsetDateTime utc = instant.truncatedTo(ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
    // As text, which no time zone setting of the driver's converts.
    return isInnoDb() ? utc.toLocalDateTime().toString() : utc;
  }

  public @Nullable Instant instant(ResultSet row, String column) throws SQLException {
    if (isInnoDb()) {
      Timestamp time =
          row.getTimestamp(
              column, Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT));
      return time == null ? null : time.toInstant();
    }
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }

  /** An expression that tells apart the tables that a name can mean on one server. */
  String identityOf(String table) {
    if (this == POSTGRESQL) {
      return "current_database() || '/' || '" + table + "'::regclass::oid";
    }
    return table.contains(".") ? "''" : this == H2 ? "current_schema" : "database()";
  }

  /** Selects and locks the oldest due rows. Its parameters are those that db-scheduler sets. */
  String claimQuery(String columns, String table, String andCondition, int limit) {
    String query =
        switch (this) {
          // The server ends the transaction of an instance that freezes before it commits.
          // The updates that follow use the key even if they were planned for an empty table.
          case POSTGRESQL ->
              "select %s, set_config('idle_in_transaction_session_timeout', '10s', true),"
                  + " set_config('enable_seqscan', 'off', true) from %s"
                  + " where %s order by execution_time";
          // A sort would lock every due row.
          case MYSQL, MARIADB ->
              "select %s from %s force index (due) where %s order by execution_time";
          // H2 stops at the limit only if the order names the index's columns from the first.
          case H2 -> "select %s from %s where %s order by picked, execution_time";
        };
    return query.formatted(columns, table, "picked = ? and execution_time <= ? " + andCondition)
        + (this == H2 ? " fetch first " + limit + " rows only" : " limit " + limit)
        + " for update skip locked";
  }
}
