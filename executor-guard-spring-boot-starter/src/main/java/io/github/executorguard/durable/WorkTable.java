package io.github.executorguard.durable;

import static java.util.Objects.requireNonNull;

import com.github.kagkarlsson.scheduler.task.Execution;
import io.github.executorguard.internal.text.Text;
import java.security.SecureRandom;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * One pool's table: every statement but db-scheduler's, which claim rows and find abandoned ones.
 *
 * <p>Each change of a row's holder raises its version, and each statement on a claimed row names
 * the version that was claimed, so an instance that has lost a row can do nothing more to it. A
 * dead row is one that is due at {@link #NEVER}.
 */
final class WorkTable {
  static final String COLUMNS =
      "task_instance, task_name, task_data, execution_time, picked, picked_by, last_heartbeat,"
          + " last_success, last_failure, consecutive_failures, version, enqueued_at, crashes,"
          + " last_error";
  static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

  private static final String CLAIMED =
      " where task_instance = ? and task_name = ? and version = ?";
  private static final String DEAD = " where picked = false and execution_time = ?";
  private static final String UNCLAIM =
      "picked = false, picked_by = null, last_heartbeat = null, version = version + 1";
  private static final SecureRandom RANDOM = new SecureRandom();

  /** What the table holds. The backlog is all that is not dead, running work included. */
  record Census(long backlog, long dead, @Nullable Instant oldest, long scanNanos) {}

  final Replanner replanner = new Replanner(System::nanoTime);

  private final String table;
  private final Database database;
  private final JdbcTemplate jdbc;
  private final TransactionTemplate brief;
  private final String insert;
  private final String delete;

  WorkTable(String table, Database database) {
    this.table = table;
    this.database = database;
    this.jdbc = database.jdbc;
    this.brief = database.briefTransaction();
    this.insert =
        "insert into "
            + table
            + " (task_instance, task_name, task_data, execution_time, enqueued_at)"
            + " values (?, ?, ?, ?, ?)";
    this.delete = "delete from " + table + CLAIMED;
  }

  String name() {
    return table;
  }

  // In the application's transactions

  void insert(String name, String data, Runnable afterCommit) {
    Instant now = Instant.now();
    database.transactions.write(
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(insert)) {
            statement.setString(1, newId(now));
            statement.setString(2, name);
            statement.setString(3, data);
            statement.setObject(4, at(now));
            statement.setObject(5, at(now));
            statement.executeUpdate();
          }
        },
        afterCommit);
  }

  /** Removes a row in its attempt's transaction. Returns false if the claim has been lost. */
  boolean remove(Execution row) {
    String statement = delete + replanner.comment();
    return replanner.watch(() -> database.transactions.jdbc.update(statement, keyed(row))) == 1;
  }

  /** A version 7 UUID. Its time comes first, so a long backlog's index grows only at its end. */
  private static String newId(Instant now) {
    long high = now.toEpochMilli() << 16 | 0x7000 | now.getLong(ChronoField.MICRO_OF_SECOND) % 1000;
    return new UUID(high, RANDOM.nextLong() >>> 2 | Long.MIN_VALUE).toString();
  }

  // On claimed rows. Each returns false if the claim has been lost.

  boolean heartbeat(Execution row) {
    return update(row, "last_heartbeat = ?", at(Instant.now()));
  }

  /** Counts an attempt before it starts, in case its instance does not live to. */
  boolean countInAdvance(Execution row) {
    return update(row, "consecutive_failures = ?", row.consecutiveFailures + 1);
  }

  /** Lets go of a row as it was found, in its old place in the queue. */
  boolean handBack(Execution row) {
    return update(row, UNCLAIM + ", consecutive_failures = ?", row.consecutiveFailures);
  }

  boolean fail(Execution row, int failures, String error, Instant nextAttempt) {
    return update(
        row,
        UNCLAIM
            + ", consecutive_failures = ?, last_error = ?, last_failure = ?, execution_time = ?",
        failures,
        error,
        at(Instant.now()),
        at(nextAttempt));
  }

  /** Frees a row whose heartbeats have stopped, unless they resumed or its holder has it locked. */
  boolean recover(Execution row) {
    String lock =
        "select 1 from " + table + CLAIMED + " and last_heartbeat <= ? for update skip locked";
    Object[] key = {row.getId(), row.getTaskName(), row.version, at(row.lastHeartbeat)};
    return briefly(
        () ->
            !jdbc.queryForList(lock, Integer.class, key).isEmpty()
                && update(row, UNCLAIM + ", crashes = crashes + 1"));
  }

  /** How many instances stopped while they held this row. */
  int crashes(Execution row) {
    String query = "select coalesce(max(crashes), 0) from " + table + CLAIMED;
    return briefly(() -> requireNonNull(jdbc.queryForObject(query, Integer.class, keyed(row))));
  }

  private boolean update(Execution row, String assignments, Object... values) {
    String statement = "update " + table + " set " + assignments + CLAIMED;
    return briefly(() -> jdbc.update(statement, keyed(row, values)) == 1);
  }

  private static Object[] keyed(Execution row, Object... first) {
    List<Object> values = new ArrayList<>(Arrays.asList(first));
    values.addAll(List.of(row.getId(), row.getTaskName(), row.version));
    return values.toArray();
  }

  // For operators

  Census census() {
    String query =
        ("select count(*) as total, count(case when execution_time = ? then 1 end) as dead,"
                + " min(case when execution_time <> ? then enqueued_at end) as oldest from ")
            + table;
    return unhurried(
        () -> {
          long start = System.nanoTime(); // now that the wait for a connection is over
          RowMapper<Census> read =
              (row, index) ->
                  new Census(
                      row.getLong("total") - row.getLong("dead"),
                      row.getLong("dead"),
                      instant(row, "oldest"),
                      System.nanoTime() - start);
          return requireNonNull(jdbc.queryForObject(query, read, at(NEVER), at(NEVER)));
        });
  }

  long countDead() {
    String query = "select count(*) from " + table + DEAD;
    return unhurried(() -> requireNonNull(jdbc.queryForObject(query, Long.class, at(NEVER))));
  }

  List<DeadWork.Item> listDead(int limit) {
    String query =
        "select task_instance, task_name, consecutive_failures, enqueued_at, last_failure,"
            + " last_error from "
            + table
            + DEAD
            + " order by last_failure desc, task_instance fetch first ? rows only";
    return unhurried(
        () ->
            jdbc.query(
                query,
                (row, index) ->
                    new DeadWork.Item(
                        row.getString("task_instance"),
                        row.getString("task_name"),
                        row.getInt("consecutive_failures"),
                        requireNonNull(instant(row, "enqueued_at")),
                        instant(row, "last_failure"),
                        row.getString("last_error")),
                at(NEVER),
                limit));
  }

  int retryDead(String id) {
    return revive(" and task_instance = ?", at(Instant.now()), at(NEVER), Text.oneLine(id));
  }

  int retryAllDead() {
    return revive("", at(Instant.now()), at(NEVER));
  }

  private int revive(String andCondition, Object... values) {
    String statement =
        "update "
            + table
            + " set execution_time = ?, consecutive_failures = 0, version = version + 1"
            + DEAD
            + andCondition;
    return unhurried(() -> jdbc.update(statement, values));
  }

  private <T> T briefly(Supplier<T> statements) {
    return requireNonNull(brief.execute(status -> statements.get()));
  }

  private <T> T unhurried(Supplier<T> statements) {
    return requireNonNull(database.ownTransaction.execute(status -> statements.get()));
  }

  /** The databases would round to microseconds, which may be into the future. */
  private static OffsetDateTime at(Instant instant) {
    return instant.truncatedTo(ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
  }

  private static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
    OffsetDateTime value = row.getObject(column, OffsetDateTime.class);
    return value == null ? null : value.toInstant();
  }
}
