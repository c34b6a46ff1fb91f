package io.github.executorguard.samples.durable;

import io.github.executorguard.durable.Durable;
import java.util.function.IntConsumer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** {@code @Durable} with its default settings. */
final class DurableContender implements Contender {
  static class Billing {
    private final JdbcTemplate jdbc;
    private volatile IntConsumer listener = id -> {};

    Billing(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    void tell(IntConsumer listener) {
      this.listener = listener;
    }

    @Durable(value = "billingExecutor", name = "charge")
    public void charge(Charge charge) {
      listener.accept(charge.id());
      charge.insert(jdbc);
    }
  }

  @Override
  public String name() {
    return "@Durable";
  }

  @Override
  public String table() {
    return "durable_billing_executor";
  }

  @Override
  public Instance start(DatabaseServer server, IntConsumer listener) {
    ConfigurableApplicationContext context =
        Applications.start(
            Billing.class, server.url(), CONNECTIONS, "pools.billingExecutor.core-size=" + THREADS);
    context.stop();
    Billing billing = context.getBean(Billing.class);
    billing.tell(listener);
    TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
    return new Instance() {
      @Override
      public TransactionTemplate transaction() {
        return transaction;
      }

      @Override
      public void enqueue(Charge charge) {
        billing.charge(charge);
      }

      @Override
      public void work() {
        context.start();
      }

      @Override
      public void close() {
        context.close();
      }
    };
  }
}
