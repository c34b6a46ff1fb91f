package io.github.executorguard.samples.durable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.executorguard.TaskKey;
import io.github.executorguard.durable.CurrentAttempt;
import io.github.executorguard.durable.Durable;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * One process of the crash trial. It places its share of the orders, up to the last number that it
 * has read from standard input, and charges for and posts anyone's. It reports on standard output,
 * and ends when standard input does.
 */
public final class BillingNode {
  static final String URL_VARIABLE = "BILLING_URL";

  /** A multiple of the number of nodes, so that one node places all of an account's orders. */
  static final int ACCOUNTS = 6;

  record Charge(int order) {
    public int account() {
      return order % ACCOUNTS;
    }
  }

  static class Billing {
    private final JdbcTemplate jdbc;

    Billing(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    /** The line that it prints stands for an outside effect. */
    @Durable(value = "billingExecutor", name = "charge")
    public void charge(Charge charge) {
      jdbc.update("insert into charges values (?)", charge.order());
      System.out.println("started " + charge.order() + " " + CurrentAttempt.id());
      workAndDecline(charge);
    }

    /** Notes the account's latest entry, which shows if calls overlap or are out of order. */
    @Durable(value = "ledgerExecutor", name = "post")
    @TaskKey("#p0.account")
    public void post(Charge charge) {
      Integer previous =
          jdbc.queryForObject(
              "select coalesce(max(id), 0) from entries where account = ?",
              Integer.class,
              charge.account());
      jdbc.update(
          "insert into entries values (?, ?, ?)", charge.order(), charge.account(), previous);
      System.out.println("posting " + charge.order());
      workAndDecline(charge);
    }

    private static void workAndDecline(Charge charge) {
      LockSupport.parkNanos(10_000_000);
      if (charge.order() % 100 == 0 && CurrentAttempt.number() == 1) {
        throw new IllegalStateException("Every hundredth charge is declined once.");
      }
    }
  }

  private final int index;
  private final int nodes;
  private final Billing billing;
  private final JdbcTemplate jdbc;
  private final TransactionTemplate transaction;
  private volatile int quota;
  private volatile boolean ending;

  private BillingNode(int index, int nodes, ConfigurableApplicationContext context) {
    this.index = index;
    this.nodes = nodes;
    this.billing = context.getBean(Billing.class);
    this.jdbc = context.getBean(JdbcTemplate.class);
    this.transaction = context.getBean(TransactionTemplate.class);
  }

  /** Takes this node's index and the number of nodes. */
  public static void main(String[] args) throws IOException, InterruptedException {
    try (ConfigurableApplicationContext context =
        Applications.start(
            Billing.class,
            requireNonNull(System.getenv(URL_VARIABLE)),
            12,
            "pools.billingExecutor.core-size=4",
            "pools.ledgerExecutor.core-size=4",
            "pools.ledgerExecutor.ordered=true",
            "durable.heartbeat=500ms",
            "durable.poll-interval=200ms",
            "durable.retry-delay=100ms")) {
      BillingNode node =
          new BillingNode(Integer.parseInt(args[0]), Integer.parseInt(args[1]), context);
      Thread orders = new Thread(node::placeOrders, "orders");
      orders.start();
      System.out.println("ready");
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        node.quota = Integer.parseInt(line);
      }
      node.ending = true;
      orders.join();
    }
  }

  private void placeOrders() {
    try {
      while (!ending) {
        try {
          catchUp();
        } catch (DataAccessException | TransactionException databaseDown) {
          System.err.println("Orders must wait: " + databaseDown.getMessage());
        }
        Thread.sleep(50);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Asks the database where it stopped, since a commit may have gone through unacknowledged. */
  private void catchUp() {
    int goal = quota;
    Integer last =
        jdbc.queryForObject(
            "select max(id) from orders where mod(id - 1, ?) = ?", Integer.class, nodes, index);
    for (int order = last == null ? index + 1 : last + nodes; order <= goal; order += nodes) {
      if (order % 10 == 0) {
        place(-order, false);
      }
      place(order, true);
      System.out.println("committed " + order);
    }
    if (Stream.of("durable_billing_executor", "durable_ledger_executor_ordered")
        .allMatch(table -> jdbc.queryForList("select 1 from " + table + " limit 1").isEmpty())) {
      System.out.println("idle " + goal);
    }
  }

  private void place(int order, boolean commit) {
    transaction.executeWithoutResult(status -> {
      jdbc.update("insert into orders values (?)", order);
      billing.charge(new Charge(order));
      billing.post(new Charge(order));
      if (!commit) {
        status.setRollbackOnly();
      }
    });
  }
}
