package io.github.executorguard.internal.boot.durable.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.executorguard.internal.boot.startup.StartupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.BadSqlGrammarException;

/** Makes sure at the start that a table is there, and that this instance may use it. */
public final class TableCheck {
  private TableCheck() {}

  public static void require(Database database, String table, boolean mayCreate, boolean runs) {
    String missing = "Table %s is missing, or lacks the columns of durable work".formatted(table);
    String fix = "Create it from classpath:" + database.dialect.schema().getPath();
    if (mayCreate) {
      database.establish(
          () -> exists(database, table),
          schema(database.dialect, table),
          "Created table " + table + ".",
          new StartupException(missing, fix));
    } else if (!exists(database, table)) {
      throw new StartupException(
          missing + ", or may not be read",
          fix + ", or set executor-guard.durable.initialize-schema to always");
    }
    List<String> trials = new ArrayList<>();
    trials.add(
        "insert into %1$s (%2$s) select %2$s from %1$s where 1 = 0"
            .formatted(table, CallTable.INSERTED));
    if (runs) {
      trials.add("update " + table + " set picked = false where 1 = 0");
      trials.add("delete from " + table + " where 1 = 0");
    }
    try {
      database.briefly(jdbc -> trials.stream().map(jdbc::update).toList());
      if (runs) {
        String claim = database.dialect.claimQuery("picked", table, "", 0);
        Object now = database.dialect.parameter(Instant.now());
        database.briefly(jdbc -> jdbc.queryForList(claim, false, now));
      }
    } catch (DataAccessException e) {
      throw new StartupException(
              "Table %s cannot be used: %s".formatted(table, e.getMostSpecificCause().getMessage()),
              "Grant SELECT, INSERT, UPDATE and DELETE on it, on a server that takes writes and"
                  + " has SKIP LOCKED (MySQL 8, MariaDB 10.6 or later)")
          .causedBy(e);
    }
  }

  private static boolean exists(Database database, String table) {
    String query = "select " + CallTable.COLUMNS + ", task_data from " + table + " where 1 = 0";
    try {
      return database.briefly(jdbc -> jdbc.queryForList(query).isEmpty());
    } catch (BadSqlGrammarException e) {
      return false;
    }
  }

  private static String schema(Dialect dialect, String table) {
    try {
      return dialect.schema().getContentAsString(UTF_8).replace("${table}", table);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
