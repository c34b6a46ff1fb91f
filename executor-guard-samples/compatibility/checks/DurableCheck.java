package example;

import io.github.executorguard.durable.Durable;
import java.time.Instant;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * A committed call comes back from the database and runs on its pool; a rolled-back one is gone.
 */
@Component
class DurableCheck implements Check {
  public record Invoice(String customer, Instant due) {}

  @Component
  public static class Billing {
    private final BlockingQueue<String> sent = new LinkedBlockingQueue<>();

    @Durable(value = "jobs", name = "send-invoice")
    public void send(Invoice invoice) {
      sent.add(invoice + " on " + Thread.currentThread().getName());
    }

    public String next() throws InterruptedException {
      return String.valueOf(sent.poll(60, TimeUnit.SECONDS));
    }
  }

  private final Billing billing;
  private final TransactionTemplate transactions;

  DurableCheck(Billing billing, TransactionTemplate transactions) {
    this.billing = billing;
    this.transactions = transactions;
  }

  @Override
  public void run() throws Exception {
    transactions.executeWithoutResult(status -> {
      billing.send(new Invoice("rolled back", Instant.EPOCH));
      status.setRollbackOnly();
    });
    Invoice invoice = new Invoice("고객", Instant.parse("2030-01-02T03:04:05Z"));
    transactions.executeWithoutResult(status -> billing.send(invoice));
    expectIn(billing.next(), invoice + " on jobs-");
  }
}
