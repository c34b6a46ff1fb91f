package io.github.executorguard.internal.boot.durable.execution;

import io.github.executorguard.durable.CurrentAttempt;
import io.github.executorguard.internal.boot.durable.database.ClaimedRow;
import io.github.executorguard.internal.boot.durable.declaration.CallSchedule;
import io.github.executorguard.internal.boot.durable.declaration.DurableMethod;
import io.github.executorguard.internal.boot.durable.payload.CallerContext;
import io.github.executorguard.internal.boot.durable.payload.ContextCarrier;
import io.github.executorguard.internal.boot.durable.payload.PayloadFormat;
import io.github.executorguard.internal.boot.durable.transaction.AttemptTransaction;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;

/** A durable method, with all that it takes to store its calls and to run them. */
public record MethodRunner(
    DurableMethod method,
    Supplier<Object> bean,
    CallSchedule schedule,
    PayloadFormat format,
    AttemptTransaction transaction,
    Supplier<ContextCarrier> context) {

  /** The method that this thread's attempt is about to enter through its proxy. */
  private static final ThreadLocal<@Nullable DurableMethod> ENTERING = new ThreadLocal<>();

  /** Carries a checked exception through the transaction. */
  static final class CheckedFailure extends UndeclaredThrowableException {
    private static final long serialVersionUID = 1L;

    CheckedFailure(Throwable cause) {
      super(cause);
    }
  }

  /** Whether this call is the attempt's own. Any later call that it makes is new work. */
  public static boolean enters(DurableMethod method) {
    boolean own = method.equals(ENTERING.get());
    if (own) {
      ENTERING.remove();
    }
    return own;
  }

  /** Calls the method through the bean's proxy, so that its other advice applies. */
  void invoke(ClaimedRow row) {
    invoke(row.execution.getId(), row.execution.consecutiveFailures + 1, row.data());
  }

  void invoke(String id, int number, byte[] data) {
    PayloadFormat.StoredCall<?> call = format.read(data);
    Runnable attempt =
        () -> CurrentAttempt.runAs(id, number, () -> invoke(bean.get(), call.payload()));
    CallerContext caller = call.context();
    if (caller == null) {
      attempt.run();
    } else {
      context.get().run(caller, method.name(), attempt);
    }
  }

  private void invoke(Object proxy, @Nullable Object payload) {
    ENTERING.set(method);
    try {
      AopUtils.invokeJoinpointUsingReflection(
          proxy, method.asSeenOn(proxy), new Object[] {payload});
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new CheckedFailure(e);
    } finally {
      ENTERING.remove();
      // An interrupt during file I/O would close an embedded database for everyone.
      Thread.interrupted();
    }
  }
}
