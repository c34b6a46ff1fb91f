package io.github.executorguard.samples.llmusage;

import java.util.List;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;
import org.springframework.jdbc.core.namedparam.SqlParameterSourceUtils;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** The {@code llm_usage} table. */
@Repository
class UsageRepository {
  record Totals(long requests, long promptTokens, long completionTokens) {}

  private final NamedParameterJdbcTemplate jdbc;
  private final DatabaseDelay delay;

  UsageRepository(NamedParameterJdbcTemplate jdbc, DatabaseDelay delay) {
    this.jdbc = jdbc;
    this.delay = delay;
  }

  /** Stores all the events or none, since the items of a batch share one outcome. */
  @Transactional
  void insert(List<UsageEvent> events) {
    delay.roundTrip();
    jdbc.batchUpdate(
        """
        insert into llm_usage (request_id, model, prompt_tokens, completion_tokens, used_at)
        values (:requestId, :model, :promptTokens, :completionTokens, :usedAt)
        """,
        SqlParameterSourceUtils.createBatch(events));
  }

  Totals totals() {
    return JdbcClient.create(jdbc)
        .sql(
            """
            select count(*) as requests,
                   coalesce(sum(prompt_tokens), 0) as prompt_tokens,
                   coalesce(sum(completion_tokens), 0) as completion_tokens
            from llm_usage
            """)
        .query(Totals.class)
        .single();
  }
}
