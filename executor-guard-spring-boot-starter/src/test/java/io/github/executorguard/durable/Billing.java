package io.github.executorguard.durable;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** Stores a charge, and then does what the test says. */
class Billing {
  interface Script {
    void run(String account) throws Exception;
  }

  record Attempt(String account, String id, int number, String thread) {}

  private final List<Attempt> attempts = new CopyOnWriteArrayList<>();
  private final JdbcTemplate jdbc;
  private volatile Script script = account -> {};

  Billing(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  static String[] accounts(int count) {
    String[] accounts = new String[count];
    Arrays.setAll(accounts, i -> "account-" + i);
    return accounts;
  }

  @Durable(value = "billing", name = "charge")
  public void charge(String account) {
    try {
      perform(account);
    } catch (Exception e) {
      throw e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    }
  }

  @Durable(value = "billing", name = "charge-checked")
  @Transactional
  public void chargeChecked(String account) throws Exception {
    perform(account);
  }

  @Durable(value = "billing", name = "charge-strictly")
  @Transactional(isolation = Isolation.REPEATABLE_READ)
  public void chargeStrictly(String account) throws Exception {
    perform(account);
  }

  private void perform(String account) throws Exception {
    jdbc.update("insert into charges values (?)", account);
    attempts.add(
        new Attempt(
            account,
            CurrentAttempt.id(),
            CurrentAttempt.number(),
            Thread.currentThread().getName()));
    script.run(account);
  }

  public void then(Script script) {
    this.script = script;
  }

  public List<Attempt> attempts() {
    return attempts;
  }
}
