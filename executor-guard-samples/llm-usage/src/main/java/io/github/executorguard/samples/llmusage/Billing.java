package io.github.executorguard.samples.llmusage;

import io.github.executorguard.durable.Durable;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Charges accounts. Unlike a statistic, a charge must outlive a burst, a restart and a crash. */
@Service
class Billing {
  record Charge(UUID requestId, String account, int tokens) {}

  record Totals(long charges, long tokens) {}

  private final JdbcClient jdbc;
  private final DatabaseDelay delay;

  Billing(JdbcClient jdbc, DatabaseDelay delay) {
    this.jdbc = jdbc;
    this.delay = delay;
  }

  /** Returns once the call is stored. The insert commits together with the call's removal. */
  @Durable(value = "billingExecutor", name = "charge-usage")
  void charge(Charge charge) {
    delay.roundTrip();
    jdbc.sql(
            """
            insert into llm_charge (request_id, account, tokens)
            values (:requestId, :account, :tokens)
            """)
        .paramSource(charge)
        .update();
  }

  Totals totals() {
    return jdbc.sql(
            "select count(*) as charges, coalesce(sum(tokens), 0) as tokens from llm_charge")
        .query(Totals.class)
        .single();
  }
}
