package io.github.executorguard.samples.llmusage;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The {@code llm_usage} table. */
@Repository
class UsageRepository {
  record Totals(long requests, long promptTokens, long completionTokens) {}

  private final JdbcClient jdbc;

  UsageRepository(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  void insert(UsageEvent event) {
    jdbc.sql(
            """
            insert into llm_usage (request_id, model, prompt_tokens, completion_tokens, used_at)
            values (:requestId, :model, :promptTokens, :completionTokens, :usedAt)
            """)
        .paramSource(event)
        .update();
  }

  Totals totals() {
    return jdbc.sql(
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
