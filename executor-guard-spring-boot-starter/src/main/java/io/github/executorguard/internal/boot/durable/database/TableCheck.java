package io.github.executorguard.internal.boot.durable.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.executorguard.internal.boot.startup.StartupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;

/** Makes sure at the start that a pool's tables are there, and that this instance may use them. */
public record TableCheck(Database database, String table, boolean mayCreate, boolean runs) {
  private static final String ORDERED_COLUMNS = OrderedTable.INSERTED + ", seq";

  /** A pool that is no longer ordered keeps its second table, so that the calls in it still run. */
  public CallTable open(boolean ordered) {
    require(table, CallTable.COLUMNS + ", task_data", "schema", "durable work");
    requirePrivileges(table, CallTable.INSERTED);
    if (runs) {
      String claim = database.dialect.claimQuery("picked", table, "", 0);
      Object now = database.dialect.parameter(Instant.now());
      attempt(table, jdbc -> jdbc.queryForList(claim, false, now));
    }
    String second = table + OrderedTable.SUFFIX;
    boolean nameFits = second.length() - second.indexOf('.') - 1 <= TableNames.MAX_LENGTH;
    if (ordered && !nameFits) {
      throw new StartupException(
          "An ordered pool needs a table %s, and that name is too long".formatted(second),
          "Give the pool a shorter durable-table, and rename its table to that");
    }
    if (ordered) {
      require(second, ORDERED_COLUMNS, "ordered", "an ordered pool's second table");
    } else if (!nameFits || !exists(second, ORDERED_COLUMNS)) {
      return new CallTable(table, database, null);
    }
    requirePrivileges(second, OrderedTable.INSERTED);
    return new CallTable(table, database, new OrderedTable(table, database));
  }

  private void require(String name, String columns, String scriptName, String purpose) {
    ClassPathResource script = database.dialect.script(scriptName);
    String missing = "Table %s is missing, or lacks the columns of %s".formatted(name, purpose);
    String fix =
        "Create it from classpath:%s, with %s for ${table}".formatted(script.getPath(), table);
    if (mayCreate) {
      database.establish(
          () -> exists(name, columns),
          read(script).replace("${table}", table),
          "Created table " + name + ".",
          new StartupException(missing, fix));
    } else if (!exists(name, columns)) {
      throw new StartupException(
          missing + ", or may not be read",
          fix + ", or set executor-guard.durable.initialize-schema to always");
    }
  }

  private void requirePrivileges(String name, String inserted) {
    List<String> trials = new ArrayList<>();
    trials.add(
        "insert into %1$s (%2$s) select %2$s from %1$s where 1 = 0".formatted(name, inserted));
    if (runs) {
      trials.add("update " + name + " set execution_time = enqueued_at where 1 = 0");
      trials.add("delete from " + name + " where 1 = 0");
    }
    attempt(name, jdbc -> trials.stream().map(jdbc::update).toList());
  }

  private void attempt(String name, Function<JdbcTemplate, ?> statements) {
    try {
      database.briefly(statements);
    } catch (DataAccessException e) {
      throw new StartupException(
              "Table %s cannot be used: %s".formatted(name, e.getMostSpecificCause().getMessage()),
              "Grant SELECT, INSERT, UPDATE and DELETE on it, on a server that takes writes and"
                  + " has SKIP LOCKED (MySQL 8, MariaDB 10.6 or later)")
          .causedBy(e);
    }
  }

  private boolean exists(String name, String columns) {
    String query = "select " + columns + " from " + name + " where 1 = 0";
    try {
      return database.briefly(jdbc -> jdbc.queryForList(query).isEmpty());
    } catch (BadSqlGrammarException e) {
      return false;
    }
  }

  private static String read(ClassPathResource script) {
    try {
      return script.getContentAsString(UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
