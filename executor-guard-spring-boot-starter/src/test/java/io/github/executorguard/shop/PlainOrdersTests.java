package io.github.executorguard.shop;

import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import io.github.executorguard.durable.CurrentAttempt;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

class PlainOrdersTests {
  JdbcTemplate jdbc = mock(JdbcTemplate.class);
  Orders orders = new Orders(jdbc);

  @Test
  void aChargeCarriesTheIdOfItsCall() {
    CurrentAttempt.runAs("call-7", 1, () -> orders.charge("A-1"));

    verify(jdbc).update("insert into charges values (?, ?)", "A-1", "call-7");
  }
}
