package io.github.executorguard.internal.boot.durable.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.util.Assert;

/**
 * The table in which an ordered pool's calls wait for their key's turn. Only one call of a key is
 * in the {@link CallTable} at a time, so claims and attempts need know nothing of order.
 *
 * <pre>
 *   seq above 0   A waiting call. The database numbers them, so no clock decides their order.
 *   seq -1        The key's holder: its call was moved to the call table. The primary key allows
 *                 one for each key. It is finished once that call is no longer there.
 * </pre>
 *
 * <p>Callers only insert, and attempts do not write here, so neither waits for the other. {@link
 * #advance} makes all other changes. It goes by the tables alone, so any instance may call it at
 * any time, and a call that was missed can be made up for.
 *
 * <p>Keys are stored as UTF-8 bytes, which no collation, padding or database encoding changes.
 */
public final class OrderedTable {
  static final String SUFFIX = "_ordered";
  static final String INSERTED = CallTable.INSERTED + ", task_key";

  /** Reading this many rows costs about as much as the round trip. */
  private static final int PAGE_ROWS = 200;

  /**
   * The calls that wait for their key's turn.
   *
   * @param behindDead those of them whose key a dead call holds
   * @param oldest when the first of them fell due
   */
  public record Counts(
      long behind, long behindDead, @Nullable Instant oldest, KeyBacklog largest) {}

  /** A key's waiting calls, and when the first fell due. */
  public record KeyBacklog(@Nullable String key, long calls, @Nullable Instant since) {
    static final KeyBacklog NONE = new KeyBacklog(null, 0, null);
  }

  /**
   * Some of the keys, in the order of their bytes.
   *
   * @param free those that no unfinished call holds
   * @param next where the next page starts, or null after the last
   */
  public record Page(List<String> free, @Nullable String next) {}

  private record Row(String key, long seq, String id, Instant due, boolean holdsKey) {}

  private enum Step {
    NOTHING,
    FREED,
    MOVED
  }

  private final String name;
  private final String calls;
  private final Database database;
  private final Dialect dialect;

  OrderedTable(String calls, Database database) {
    this.name = calls + SUFFIX;
    this.calls = calls;
    this.database = database;
    this.dialect = database.dialect;
  }

  static byte[] bytesOf(String key) {
    byte[] bytes = key.getBytes(UTF_8);
    Assert.isTrue(
        key.equals(new String(bytes, UTF_8)),
        "Nothing was stored: the call's key has half of a surrogate pair, so it is not Unicode text.");
    return bytes;
  }

  static @Nullable String keyIn(ResultSet row) throws SQLException {
    byte[] bytes = row.getBytes("task_key");
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  /**
   * Moves a key's first waiting call to the call table, unless an unfinished call holds the key.
   * Returns whether it did.
   */
  public boolean advance(String key) {
    Step step;
    try {
      // Once the key is freed, look again: whoever stored a call meanwhile skipped the locked row.
      do {
        step = byIndex(jdbc -> step(jdbc, bytesOf(key)));
      } while (step == Step.FREED);
    } catch (DuplicateKeyException anotherCallHoldsTheKey) {
      return false;
    }
    return step == Step.MOVED;
  }

  private Step step(JdbcTemplate jdbc, byte[] key) {
    String thisRow = " where task_key = ? and seq = ?";
    Row first = lockFirst(jdbc, key);
    if (first == null) {
      return Step.NOTHING;
    }
    if (first.seq() < 0) {
      jdbc.update("delete from " + name + thisRow, key, first.seq());
      first = lockFirst(jdbc, key);
      if (first == null) {
        return Step.FREED;
      }
    }
    // Due no earlier than now, so that a key with a long backlog queues behind the other keys.
    Instant due = Collections.max(List.of(first.due(), Instant.now()));
    jdbc.update(
        "insert into %s (%s) select task_instance, task_name, task_data, ?, enqueued_at from %s%s"
            .formatted(calls, CallTable.INSERTED, name, thisRow),
        dialect.parameter(due),
        key,
        first.seq());
    jdbc.update("update " + name + " set seq = -1, task_data = ''" + thisRow, key, first.seq());
    return Step.MOVED;
  }

  /** Returns null if the key has no row, is held, or is being advanced by someone else. */
  private @Nullable Row lockFirst(JdbcTemplate jdbc, byte[] key) {
    String lock =
        "select 1 from %s where task_key = ? and seq = ? and task_instance = ? for update skip locked"
            .formatted(name);
    Row first = read(jdbc, "=", key, 1).stream().findFirst().orElse(null);
    return first == null
            || first.holdsKey()
            || jdbc.queryForList(lock, key, first.seq(), first.id()).isEmpty()
        ? null
        : first;
  }

  /** Reads the keys from this one on. It reads no more than a page of any key's backlog. */
  public Page page(String from) {
    List<Row> rows = byIndex(jdbc -> read(jdbc, ">=", bytesOf(from), PAGE_ROWS));
    Map<String, Row> firsts = new LinkedHashMap<>();
    rows.forEach(row -> firsts.putIfAbsent(row.key(), row));
    return new Page(
        firsts.values().stream().filter(row -> !row.holdsKey()).map(Row::key).toList(),
        rows.size() < PAGE_ROWS ? null : rows.get(PAGE_ROWS - 1).key() + '\0');
  }

  private List<Row> read(JdbcTemplate jdbc, String comparison, byte[] key, int limit) {
    String query =
        """
        select task_key, seq, task_instance, execution_time, case when seq < 0 then
          (select 1 from %s c where c.task_instance = o.task_instance and c.task_name = o.task_name)
          end as holds_key
        from %s o where task_key %s ? order by task_key, seq limit %d\
        """
            .formatted(calls, name, comparison, limit);
    RowMapper<Row> read =
        (row, index) ->
            new Row(
                requireNonNull(keyIn(row)),
                row.getLong("seq"),
                row.getString("task_instance"),
                requireNonNull(dialect.instant(row, "execution_time")),
                row.getInt("holds_key") == 1);
    return jdbc.query(query, read, (Object) key);
  }

  @Nullable String keyOf(String id) {
    String query = "select task_key from " + name + " where task_instance = ?";
    RowMapper<String> read = (row, index) -> requireNonNull(keyIn(row));
    return byIndex(jdbc -> jdbc.query(query, read, id)).stream().findFirst().orElse(null);
  }

  /** The tables are usually near empty, and PostgreSQL would keep the plans that it made then. */
  private <T> T byIndex(Function<JdbcTemplate, T> statements) {
    return database.briefly(jdbc -> {
      if (dialect == Dialect.POSTGRESQL) {
        // The last ends the transaction of an instance that freezes with a key locked.
        jdbc.execute(
            "set local enable_seqscan = off; set local enable_sort = off;"
                + " set local idle_in_transaction_session_timeout = '10s'");
      }
      return statements.apply(jdbc);
    });
  }

  Counts count(JdbcTemplate jdbc) {
    String waiting =
        "count(*) as calls, min(execution_time) as since from " + name + " where seq > 0";

    String largest =
        "select task_key, %s group by task_key order by calls desc limit 1".formatted(waiting);
    RowMapper<KeyBacklog> readLargest =
        (row, index) ->
            new KeyBacklog(
                requireNonNull(keyIn(row)), row.getLong("calls"), dialect.instant(row, "since"));
    KeyBacklog top = jdbc.query(largest, readLargest).stream().findFirst().orElse(KeyBacklog.NONE);
    String behindDead =
        """
        select count(*) from %1$s c join %2$s h on h.task_instance = c.task_instance
          join %2$s w on w.task_key = h.task_key
        where c.picked = false and c.execution_time = ? and w.seq > 0\
        """
            .formatted(calls, name);
    long blocked =
        jdbc.queryForList(behindDead, Long.class, dialect.parameter(CallTable.NEVER)).getFirst();
    RowMapper<Counts> read =
        (row, index) ->
            new Counts(row.getLong("calls"), blocked, dialect.instant(row, "since"), top);
    return jdbc.query("select " + waiting, read).getFirst();
  }

  /**
   * A query for a key that is free, or held by a call that is due. It takes the time and the
   * methods' names. A first attempt goes by its own due time, since it may be moved after that time
   * was read.
   */
  String dueKeyQuery(String names) {
    return """
    select 1 from (select distinct task_key from %2$s) k where not exists (
      select 1 from %2$s h join %1$s c on c.task_instance = h.task_instance
      where h.task_key = k.task_key and h.seq = -1
        and (case when c.last_failure is null then h.execution_time else c.execution_time end > ?
          or c.task_name not in (%3$s))) limit 1\
    """
        .formatted(calls, name, names);
  }

  /** The columns {@code task_key} and {@code behind}, for a row {@code c} of the call table. */
  String keyColumns() {
    return """
    (select task_key from %1$s h where h.task_instance = c.task_instance) as task_key,
    (select count(*) from %1$s h join %1$s w on w.task_key = h.task_key
      where h.task_instance = c.task_instance and w.seq > 0) as behind\
    """
        .formatted(name);
  }
}
