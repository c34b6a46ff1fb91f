package io.github.executorguard.internal.boot.durable.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.kagkarlsson.scheduler.task.Execution;
import io.github.executorguard.internal.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;
import org.springframework.util.ObjectUtils;

/**
 * The statements on a claimed row that db-scheduler has no operation for. Each change of holder
 * raises a row's version, and each statement names the version that was claimed, so an instance
 * that has lost a row can do nothing more to it. Those that return a boolean say if it is still
 * held.
 */
public final class ClaimedRow {
  private static final String KEY = " where task_instance = ? and task_name = ? and version = ?";
  private static final String UNCLAIM =
      "picked = false, picked_by = null, last_heartbeat = null, version = version + 1";

  /** The version of a row at its first claim. */
  private static final int FIRST_CLAIM = 2;

  public final Execution execution;
  private final CallTable table;
  private final Database database;

  public ClaimedRow(CallTable table, Execution execution) {
    this.table = table;
    this.database = table.database;
    this.execution = execution;
  }

  /** Returns the stored text. If the claim left it out, reads it in the thread's transaction. */
  public byte[] data() {
    if (execution.taskInstance.getData() instanceof byte[] claimed) {
      return claimed;
    }
    String query = "select task_data from " + table.name + KEY;
    List<String> data =
        new JdbcTemplate(database.dataSource).queryForList(query, String.class, key());
    Assert.state(!data.isEmpty(), "Another instance has taken the call over.");
    return data.getFirst().getBytes(UTF_8);
  }

  /** How many instances stopped while they held this row. */
  public int crashes() {
    String query = "select coalesce(max(crashes), 0) from " + table.name + KEY;
    return execution.version <= FIRST_CLAIM
        ? 0
        : database.briefly(jdbc -> jdbc.queryForList(query, Integer.class, key()).getFirst());
  }

  /** Renews the claim, and sets the number of failures that a crash would leave behind. */
  public boolean renew(int failures) {
    Object now = database.dialect.parameter(Instant.now());
    return update("last_heartbeat = ?, consecutive_failures = ?", now, failures);
  }

  /** Lets the row go without using up an attempt. */
  public boolean release(Instant due) {
    return update(
        UNCLAIM + ", consecutive_failures = ?, execution_time = ?",
        execution.consecutiveFailures,
        database.dialect.parameter(due));
  }

  /** Notes why an attempt failed: in ASCII, if the database's encoding cannot hold the text. */
  public boolean noteError(String error) {
    String assignments = "last_failure = ?, last_error = ?";
    Object now = database.dialect.parameter(Instant.now());
    try {
      return update(assignments, now, error);
    } catch (DataAccessException e) {
      return update(assignments, now, error.replaceAll("[^ -~]", "?"));
    }
  }

  /** Frees a row whose heartbeats have stopped, unless they resumed or its holder has it locked. */
  public boolean recover() {
    String lock =
        "select 1 from %s%s and last_heartbeat <= ? for update skip locked"
            .formatted(table.name, KEY);
    Object[] values =
        ObjectUtils.addObjectToArray(key(), database.dialect.parameter(execution.lastHeartbeat));
    return database.briefly(jdbc ->
        !jdbc.queryForList(lock, values).isEmpty() && update(UNCLAIM + ", crashes = crashes + 1"));
  }

  private boolean update(String assignments, Object... values) {
    String statement = "update " + table.name + " set " + assignments + KEY;
    Object[] all = Stream.concat(Stream.of(values), Stream.of(key())).toArray();
    return database.briefly(jdbc -> jdbc.update(statement, all) == 1);
  }

  private Object[] key() {
    return new Object[] {execution.getId(), execution.getTaskName(), execution.version};
  }

  @Override
  public String toString() {
    return "'%s' %s".formatted(execution.getTaskName(), Text.oneLine(execution.getId()));
  }
}
