package io.github.executorguard.internal.context;

import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What must be known of the calling thread before a pool may hold it. */
public final class CallerThread {
  private static final boolean TRANSACTIONS =
      ClassUtils.isPresent(
          "org.springframework.transaction.support.TransactionSynchronizationManager",
          CallerThread.class.getClassLoader());

  /** Reactor marks its threads. Netty's, which other libraries shade, are known by their class. */
  private static final ClassValue<Boolean> EVENT_LOOP =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          for (Class<?> c = type; c != null; c = c.getSuperclass()) {
            if (c.getName().endsWith("io.netty.util.concurrent.FastThreadLocalThread")) {
              return true;
            }
          }
          return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
              .anyMatch(marker -> marker.getName().equals("reactor.core.scheduler.NonBlocking"));
        }
      };

  private CallerThread() {}

  public static boolean isEventLoop() {
    return EVENT_LOOP.get(Thread.currentThread().getClass());
  }

  /** Whether work on this thread would join a transaction, even one that has just ended. */
  public static boolean isInTransaction() {
    return TRANSACTIONS && TransactionSynchronizationManager.isActualTransactionActive();
  }

  /** Whether that transaction can still commit: its after-commit listeners are not yet running. */
  public static boolean isInOpenTransaction() {
    return isInTransaction() && TransactionSynchronizationManager.isSynchronizationActive();
  }
}
