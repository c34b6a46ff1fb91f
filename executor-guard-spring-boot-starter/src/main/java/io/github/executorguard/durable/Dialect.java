package io.github.executorguard.durable;

import com.github.kagkarlsson.scheduler.jdbc.DefaultJdbcCustomization;
import com.github.kagkarlsson.scheduler.jdbc.JdbcCustomization;
import com.github.kagkarlsson.scheduler.jdbc.PostgreSqlJdbcCustomization;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Tells db-scheduler how to claim rows in each database. */
final class Dialect {
  private Dialect() {}

  static JdbcCustomization of(Database.Product product, Replanner replanner) {
    return switch (product) {
      case POSTGRESQL ->
          new PostgreSqlJdbcCustomization(false, false) {
            @Override
            public String getQueryLimitPart(int limit) {
              return super.getQueryLimitPart(limit) + replanner.comment();
            }
          };
      case H2 -> new H2();
    };
  }

  /** H2 can skip locked rows, which db-scheduler does not assume of a database it has not met. */
  private static final class H2 extends DefaultJdbcCustomization {
    H2() {
      super(false);
    }

    /** A plain timestamp would be ambiguous in the hour that repeats when summer time ends. */
    @Override
    public void setInstant(PreparedStatement statement, int index, @Nullable Instant value)
        throws SQLException {
      statement.setObject(index, value == null ? null : value.atOffset(ZoneOffset.UTC));
    }

    @Override
    public boolean supportsGenericLockAndFetch() {
      return true;
    }

    /** H2 stops at the limit only if the order names the index's columns from the first. */
    @Override
    public String createGenericSelectForUpdateQuery(
        String table, int limit, String andCondition, boolean orderByPriority) {
      return ("select * from %s where picked = ? and execution_time <= ? %s"
              + " order by picked, execution_time fetch first %s rows only for update skip locked")
          .formatted(table, andCondition, limit);
    }
  }
}
