package io.github.executorguard.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.jdbc.JdbcTestUtils.countRowsInTable;

import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.autoconfigure.jdbc.JdbcTest;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;

@DirtiesContext
@JdbcTest(properties = "executor-guard.synchronous=true")
@ImportAutoConfiguration(ExecutorGuardAutoConfiguration.class)
@Import(Orders.class)
class AsyncOrdersSliceTests {
  @Test
  void aReceiptIsWritten(@Autowired Orders orders, @Autowired JdbcTemplate jdbc) {
    orders.sendReceipt("A-1");

    assertThat(countRowsInTable(jdbc, "receipts")).isEqualTo(1);
  }
}
