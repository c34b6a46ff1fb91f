package io.github.executorguard.internal.boot.durable.wiring;

import io.github.executorguard.internal.boot.durable.declaration.DurableMethod;
import io.github.executorguard.internal.boot.durable.transaction.CallerTransactions;
import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.EventListenerFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalApplicationListenerMethodAdapter;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.util.function.SingletonSupplier;

/**
 * Stores the call of a durable after-commit listener in the transaction that publishes the event.
 * It still runs only after the commit, and no crash or failed insert can come between the two.
 */
final class DurableListenerFactory implements EventListenerFactory, Ordered {
  private final Supplier<CallerTransactions> transactions;

  DurableListenerFactory(ObjectProvider<CallerTransactions> transactions) {
    this.transactions = SingletonSupplier.of(transactions::getObject);
  }

  /** Ahead of Spring's own factory for transactional listeners. */
  @Override
  public int getOrder() {
    return 0;
  }

  @Override
  public boolean supportsMethod(Method method) {
    TransactionalEventListener listener =
        AnnotatedElementUtils.findMergedAnnotation(method, TransactionalEventListener.class);
    return listener != null
        && listener.phase() == TransactionPhase.AFTER_COMMIT
        && DurableMethod.annotationOn(method) != null;
  }

  @Override
  public ApplicationListener<?> createApplicationListener(
      String beanName, Class<?> type, Method method) {
    return new TransactionalApplicationListenerMethodAdapter(beanName, type, method) {
      @Override
      public void onApplicationEvent(ApplicationEvent event) {
        if (transactions.get().canJoin()) {
          processEvent(event);
        } else {
          super.onApplicationEvent(event);
        }
      }
    };
  }
}
