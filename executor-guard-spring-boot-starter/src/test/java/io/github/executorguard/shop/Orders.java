package io.github.executorguard.shop;

import io.github.executorguard.Guarded;
import io.github.executorguard.durable.CurrentAttempt;
import io.github.executorguard.durable.Durable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

@Service
class Orders {
  private final JdbcTemplate jdbc;

  Orders(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  @Async("mailExecutor")
  public void sendReceipt(String order) {
    jdbc.update("insert into receipts values (?)", order);
  }

  @Guarded("priceExecutor")
  public int price(String item) {
    return item.length();
  }

  @Durable(value = "billingExecutor", name = "charge")
  public void charge(String order) {
    jdbc.update("insert into charges values (?, ?)", order, CurrentAttempt.id());
  }
}
