package io.github.executorguard.internal.boot.durable.execution;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.executorguard.durable.Durable;
import io.github.executorguard.internal.boot.durable.transaction.CallerTransactions;
import io.github.executorguard.internal.execution.TaskSubmitter;
import io.github.executorguard.internal.jdk.ThreadPoolExecutorView;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.util.ClassUtils;

/** Gives the durable calls of a synchronous pool one attempt, and stores nothing. */
public final class SynchronousCalls {
  private static final Log LOG = LogFactory.getLog(Durable.class);
  private static final boolean SPRING_TEST =
      ClassUtils.isPresent(
          "org.springframework.test.context.transaction.TestTransaction",
          SynchronousCalls.class.getClassLoader());

  private final PoolWork work;
  private final TaskSubmitter pool;
  private final CallerTransactions transactions;

  public SynchronousCalls(PoolWork work, CallerTransactions transactions) {
    this.work = work;
    this.pool = ThreadPoolExecutorView.engineOf(work.pool()).submitter();
    this.transactions = transactions;
  }

  /** A delayed call is stored as usual: a method that schedules itself again would never return. */
  public boolean covers(MethodRunner method) {
    return pool.isSynchronous() && work.settings().run() && method.schedule().delay().isZero();
  }

  /** Runs the call when it would have been committed. A test's transaction never is. */
  public void run(MethodRunner method, @Nullable String key, String data) {
    Runnable call = () -> method.invoke(UUID.randomUUID().toString(), 1, data.getBytes(UTF_8));
    if (SPRING_TEST && TestTransaction.isActive() && transactions.canJoin()) {
      submit(method, key, call);
    } else {
      transactions.store(
          connection -> {},
          () -> submit(method, key, () -> method.transaction().run(call, () -> {})),
          failure -> log(method, failure));
    }
  }

  private void submit(MethodRunner method, @Nullable String key, Runnable attempt) {
    Callable<Boolean> task =
        () -> {
          try {
            attempt.run();
            return true;
          } catch (Throwable e) {
            log(method, e);
            throw e;
          }
        };
    var _ = pool.submitStoredCall(method.method().name(), key, task);
  }

  private void log(MethodRunner method, Throwable failure) {
    LOG.error(
        "A call of '%s' failed. Pool '%s' is synchronous, so it is not retried."
            .formatted(method.method().name(), work.name()),
        failure);
  }
}
