package io.github.executorguard.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.jdbc.JdbcTestUtils.countRowsInTable;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.transaction.annotation.Transactional;

@DirtiesContext
@SpringBootTest(properties = "executor-guard.synchronous=true")
@Transactional
class SynchronousOrdersTests {
  @Autowired Orders orders;
  @Autowired JdbcTemplate jdbc;

  @Test
  void workIsDoneWhenTheCallReturns() {
    orders.sendReceipt("A-1");
    orders.charge("A-1");

    assertThat(orders.price("tea")).isEqualTo(3);
    assertThat(countRowsInTable(jdbc, "receipts")).isEqualTo(1);
    assertThat(countRowsInTable(jdbc, "charges")).isEqualTo(1);
  }
}
