package io.github.executorguard.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.jdbc.JdbcTestUtils.countRowsInTable;

import io.github.executorguard.durable.CurrentAttempt;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.jdbc.JdbcTest;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;

@DirtiesContext
@JdbcTest
@Import(Orders.class)
class OrdersSliceTests {
  @Autowired Orders orders;
  @Autowired JdbcTemplate jdbc;

  @Test
  void methodsRunInPlace() {
    orders.sendReceipt("A-1");
    CurrentAttempt.runAs("call-7", 1, () -> orders.charge("A-1"));

    assertThat(orders.price("tea")).isEqualTo(3);
    assertThat(countRowsInTable(jdbc, "receipts")).isEqualTo(1);
    assertThat(jdbc.queryForObject("select attempt from charges", String.class))
        .isEqualTo("call-7");
  }
}
