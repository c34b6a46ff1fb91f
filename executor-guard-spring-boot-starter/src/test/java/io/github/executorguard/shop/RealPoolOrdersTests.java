package io.github.executorguard.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.jdbc.JdbcTestUtils.countRowsInTable;

import io.github.executorguard.PoolGroup;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;

@DirtiesContext
@SpringBootTest
class RealPoolOrdersTests {
  @Autowired Orders orders;
  @Autowired JdbcTemplate jdbc;

  @Test
  void workIsDoneWhenThePoolsAreIdle(ApplicationContext context) {
    orders.sendReceipt("A-1");
    orders.charge("A-1");

    assertThat(PoolGroup.of(context).awaitIdle(Duration.ofSeconds(30))).isTrue();
    assertThat(countRowsInTable(jdbc, "receipts")).isEqualTo(1);
    assertThat(countRowsInTable(jdbc, "charges")).isEqualTo(1);
  }
}
