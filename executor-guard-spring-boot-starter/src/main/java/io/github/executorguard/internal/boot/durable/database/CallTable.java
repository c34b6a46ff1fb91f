package io.github.executorguard.internal.boot.durable.database;

import static java.util.Objects.requireNonNull;

import io.github.executorguard.durable.DeadWork;
import io.github.executorguard.internal.text.Text;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;

/** One pool's table, as callers and operators use it. A dead row is one that is due at NEVER. */
public final class CallTable {
  public static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

  /** All but {@code task_data}. */
  static final String COLUMNS =
      "task_instance, task_name, execution_time, picked, picked_by, last_heartbeat, last_success,"
          + " last_failure, consecutive_failures, version, enqueued_at, crashes, last_error";

  static final String INSERTED = "task_instance, task_name, task_data, execution_time, enqueued_at";

  private static final String DEAD = " where picked = false and execution_time = ?";
  private static final SecureRandom RANDOM = new SecureRandom();

  /**
   * What the table holds.
   *
   * @param backlog all that is not dead, running, delayed and ordered calls included
   * @param waiting calls that are due and that no instance has claimed
   * @param oldest when the oldest call in the backlog was made, or its delay ended
   * @param waitingSince when the first of the waiting calls fell due
   * @param ordered the calls that wait in the second table, if there is one
   * @param scanNanos how long the count took
   */
  public record TableCounts(
      long backlog,
      long waiting,
      long dead,
      @Nullable Instant oldest,
      @Nullable Instant waitingSince,
      OrderedTable.@Nullable Counts ordered,
      long scanNanos) {}

  /** Where the table's name leads on some connection. */
  private record TableLocation(String server, String identity) {}

  public final String name;
  public final Database database;
  public final @Nullable OrderedTable ordered;
  private final Dialect dialect;
  private final String insert;
  private final String insertWithKey;
  private volatile TableLocation polled;

  CallTable(String name, Database database, @Nullable OrderedTable ordered) {
    this.name = name;
    this.database = database;
    this.dialect = database.dialect;
    this.ordered = ordered;
    this.insert = insertInto(name, INSERTED);
    this.insertWithKey = insertInto(name + OrderedTable.SUFFIX, OrderedTable.INSERTED);
    this.polled = database.briefly(this::locate);
  }

  private String insertInto(String table, String columns) {
    String values = columns.replaceAll("\\w+", "?") + (dialect.isInnoDb() ? " from dual" : "");
    return "insert into %s (%s) select %s where %s = ?"
        .formatted(table, columns, values, dialect.identityOf(name));
  }

  private TableLocation locate(JdbcTemplate jdbc) {
    ConnectionCallback<String> server = CallTable::serverOf;
    return new TableLocation(
        requireNonNull(jdbc.execute(server)),
        requireNonNull(jdbc.queryForObject("select " + dialect.identityOf(name), String.class)));
  }

  private static String serverOf(Connection connection) throws SQLException {
    String url = connection.getMetaData().getURL();
    int options = url.indexOf('?');
    return options < 0 ? url : url.substring(0, options);
  }

  /**
   * Stores a call, unless this connection leads to another table than the one that is polled. One
   * with a key goes to the second table, to wait for its turn.
   */
  public void insert(
      Connection connection, String method, @Nullable String key, String data, Duration delay)
      throws SQLException {
    Instant now = Instant.now();
    TableLocation expected = polled;
    try (PreparedStatement statement =
        connection.prepareStatement(key == null ? insert : insertWithKey)) {
      statement.setString(1, newId(now));
      statement.setString(2, method);
      statement.setString(3, data);
      statement.setObject(4, dialect.parameter(now.plus(delay)));
      statement.setObject(5, dialect.parameter(now));
      if (key != null) {
        statement.setBytes(6, OrderedTable.bytesOf(key));
      }
      statement.setString(key == null ? 6 : 7, expected.identity());
      if (!serverOf(connection).equals(expected.server()) || statement.executeUpdate() != 1) {
        throw new IllegalStateException(
            ("Nothing was stored: this thread's connection leads to another table %s than the one"
                    + " that is polled. Make the call on the DataSource's default target, and put"
                    + " the tenant in its argument.")
                .formatted(name));
      }
    }
  }

  /** A version 7 UUID. Its time comes first, so a long backlog's index grows only at its end. */
  private static String newId(Instant now) {
    long high = now.toEpochMilli() << 16 | 0x7000 | now.getLong(ChronoField.MICRO_OF_SECOND) % 1000;
    return new UUID(high, RANDOM.nextLong() >>> 2 | Long.MIN_VALUE).toString();
  }

  /** Counts the rows. Call it on a thread of the library's: it also notes which table is polled. */
  public TableCounts count() {
    String query =
        """
        select count(*) as total, count(case when execution_time = ? then 1 end) as dead,
          count(case when not picked and execution_time <= ? then 1 end) as waiting,
          min(case when not picked and execution_time <= ? then execution_time end) as since,
          min(case when last_failure is null then execution_time
                   when execution_time <> ? then enqueued_at end) as oldest
        from %s\
        """
            .formatted(name);
    return database.patiently(jdbc -> {
      polled = locate(jdbc);
      long start = System.nanoTime();
      OrderedTable.Counts second = ordered == null ? null : ordered.count(jdbc);
      RowMapper<TableCounts> read =
          (row, index) ->
              new TableCounts(
                  row.getLong("total")
                      - row.getLong("dead")
                      + (second == null ? 0 : second.behind()),
                  row.getLong("waiting"),
                  row.getLong("dead"),
                  earlier(dialect.instant(row, "oldest"), second == null ? null : second.oldest()),
                  dialect.instant(row, "since"),
                  second,
                  System.nanoTime() - start);
      return jdbc.query(query, read, never(), now(), now(), never()).getFirst();
    });
  }

  private static @Nullable Instant earlier(@Nullable Instant one, @Nullable Instant other) {
    return one == null || (other != null && other.isBefore(one)) ? other : one;
  }

  /** Whether a call of one of these methods is due, or is running on any instance. */
  public boolean hasDue(Set<String> methods) {
    String names = String.join(", ", Collections.nCopies(methods.size(), "?"));

    String due =
        "select 1 from %s where execution_time <= ? and task_name in (%s) limit 1"
            .formatted(name, names);
    Stream<String> queries =
        Stream.concat(
            Stream.of(due), Stream.ofNullable(ordered).map(second -> second.dueKeyQuery(names)));
    Object[] values = Stream.concat(Stream.of(now()), methods.stream()).toArray();
    return database.patiently(
        jdbc -> queries.anyMatch(query -> !jdbc.queryForList(query, values).isEmpty()));
  }

  public long countDead() {
    String query = "select count(*) from " + name + DEAD;
    return database.patiently(jdbc -> jdbc.queryForList(query, Long.class, never()).getFirst());
  }

  public List<DeadWork.Item> listDead(int limit) {
    String query =
        "select %s from (select %s from %s%s order by %s limit ?) c order by %5$s"
            .formatted(
                "c.*, "
                    + (ordered == null ? "null as task_key, 0 as behind" : ordered.keyColumns()),
                COLUMNS,
                name,
                DEAD,
                "last_failure desc, task_instance");
    RowMapper<DeadWork.Item> read =
        (row, index) ->
            new DeadWork.Item(
                row.getString("task_instance"),
                row.getString("task_name"),
                row.getInt("consecutive_failures"),
                requireNonNull(dialect.instant(row, "enqueued_at")),
                dialect.instant(row, "last_failure"),
                row.getString("last_error"),
                OrderedTable.keyIn(row),
                row.getLong("behind"));
    return database.patiently(jdbc -> jdbc.query(query, read, never(), limit));
  }

  /** Gives the dead call with this id, or with null all dead calls, a fresh set of attempts. */
  public int retryDead(@Nullable String id) {
    String revive =
        "update %s set execution_time = ?, consecutive_failures = 0, version = version + 1%s"
            .formatted(name, DEAD);
    return id == null
        ? database.patiently(jdbc -> jdbc.update(revive, now(), never()))
        : database.briefly(jdbc ->
            jdbc.update(revive + " and task_instance = ?", now(), never(), Text.oneLine(id)));
  }

  /** Returns the key that a call in this table holds, or null if it was stored without one. */
  public @Nullable String keyOf(String id) {
    return ordered == null ? null : ordered.keyOf(Text.oneLine(id));
  }

  public boolean discardDead(String id) {
    String delete = "delete from " + name + DEAD + " and task_instance = ?";
    return database.briefly(jdbc -> jdbc.update(delete, never(), Text.oneLine(id)) > 0);
  }

  private Object now() {
    return dialect.parameter(Instant.now());
  }

  private Object never() {
    return dialect.parameter(NEVER);
  }
}
