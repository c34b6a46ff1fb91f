package io.github.executorguard.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.jdbc.JdbcTestUtils.countRowsInTable;

import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;

@DirtiesContext
@SpringBootTest(properties = "spring.main.allow-bean-definition-overriding=true")
class ReplacedMailPoolTests {
  @TestConfiguration
  static class SynchronousMail {
    @Bean
    Executor mailExecutor() {
      return new SyncTaskExecutor();
    }
  }

  @Test
  void aReceiptIsWritten(@Autowired Orders orders, @Autowired JdbcTemplate jdbc) {
    orders.sendReceipt("A-1");

    assertThat(countRowsInTable(jdbc, "receipts")).isEqualTo(1);
  }
}
