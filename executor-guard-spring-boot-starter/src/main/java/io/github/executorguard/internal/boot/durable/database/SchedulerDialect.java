package io.github.executorguard.internal.boot.durable.database;

import com.github.kagkarlsson.scheduler.jdbc.DefaultJdbcCustomization;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Fits db-scheduler to the table. It claims with db-scheduler's select-then-update, on PostgreSQL
 * too, where the single statement can ignore its limit. A payload stays unread, so that an
 * unreadable one fails only its own attempt.
 */
public final class SchedulerDialect extends DefaultJdbcCustomization implements Serializer {
  /** A larger payload is read by its attempt, so that a claim of many rows takes little memory. */
  private static final int MAX_CLAIMED_BYTES = 16 * 1024;

  private static final String COLUMNS =
      "%s, case when octet_length(task_data) <= %d then task_data end as task_data"
          .formatted(CallTable.COLUMNS, MAX_CLAIMED_BYTES);

  private final Dialect dialect;
  private final IntSupplier claimSize;

  /** Asks {@code claimSize} at each poll how many rows to claim. */
  public SchedulerDialect(Dialect dialect, IntSupplier claimSize) {
    super(false);
    this.dialect = dialect;
    this.claimSize = claimSize;
  }

  @Override
  public boolean supportsGenericLockAndFetch() {
    return true;
  }

  @Override
  public String createGenericSelectForUpdateQuery(
      String table, int limit, String andCondition, boolean orderByPriority) {
    return dialect.claimQuery(COLUMNS, table, andCondition, claimSize.getAsInt());
  }

  @Override
  public void setInstant(PreparedStatement statement, int index, @Nullable Instant value)
      throws SQLException {
    statement.setObject(index, value == null ? null : dialect.parameter(value));
  }

  @Override
  public @Nullable Instant getInstant(ResultSet row, String column) throws SQLException {
    return dialect.instant(row, column);
  }

  @Override
  public byte[] serialize(Object data) {
    return (byte[]) data;
  }

  @Override
  public <T> T deserialize(Class<T> type, byte[] data) {
    return type.cast(data);
  }
}
