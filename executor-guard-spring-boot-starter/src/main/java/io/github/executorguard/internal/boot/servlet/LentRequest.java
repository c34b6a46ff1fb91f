package io.github.executorguard.internal.boot.servlet;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/**
 * The caller's request, lent to one guarded call. The task sees it only through {@link StandIns},
 * in its arguments and in {@link RequestContextHolder}. They are made on the task's thread, so a
 * rejected call pays for none.
 */
public final class LentRequest {
  private static final boolean JPA =
      Stream.of("jakarta.persistence.EntityManager", "org.springframework.orm.jpa.JpaDialect")
          .allMatch(name -> ClassUtils.isPresent(name, LentRequest.class.getClassLoader()));

  private final MethodInvocation invocation;
  private final @Nullable RequestAttributes callers;
  private final Lease lease;
  private final StandIns standIns;
  private final @Nullable OpenInView openInView;

  private LentRequest(
      String task,
      boolean handler,
      MethodInvocation invocation,
      @Nullable RequestAttributes callers) {
    this.invocation = invocation;
    this.callers = callers;
    this.lease = new Lease(task);
    this.standIns = new StandIns(lease, handler);
    // For a handler alone: each entity manager may keep a connection until the request ends.
    this.openInView =
        JPA && handler && callers instanceof ServletRequestAttributes ? new OpenInView() : null;
  }

  /** Returns null if the calling thread has no request to lend. */
  public static @Nullable LentRequest forCall(
      String task, boolean handler, MethodInvocation invocation) {
    RequestAttributes attributes = RequestContextHolder.getRequestAttributes();
    boolean inRequest = attributes != null;
    for (Object argument : invocation.getArguments()) {
      inRequest |= argument instanceof ServletRequest || argument instanceof ServletResponse;
    }
    return inRequest ? new LentRequest(task, handler, invocation, attributes) : null;
  }

  /** Runs the method with the request. Called on the task's thread. */
  @SuppressWarnings("NullAway") // it does not follow a nullable type argument
  public @Nullable Object proceed() throws Throwable {
    RequestAttributes own = RequestContextHolder.getRequestAttributes();
    RequestAttributes lent =
        lease.<@Nullable RequestAttributes, RuntimeException>get("its request", this::lend);
    RequestContextHolder.setRequestAttributes(lent);
    try {
      if (openInView != null) {
        openInView.open();
      }
      return invocation.proceed();
    } finally {
      try {
        if (openInView != null) {
          openInView.handTo(lent);
        }
        if (!lease.endTask() && lent instanceof LentAttributes outlived) {
          outlived.requestCompleted();
        }
      } finally {
        RequestContextHolder.setRequestAttributes(own);
      }
    }
  }

  private @Nullable RequestAttributes lend() {
    @Nullable Object[] arguments = invocation.getArguments();
    Class<?>[] types = invocation.getMethod().getParameterTypes();
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = standIns.of(arguments[i], types[i]);
    }
    return callers instanceof ServletRequestAttributes servlet
        ? new LentAttributes(servlet, lease, standIns)
        : callers;
  }

  /** Cuts the task off from the request if it has not ended. Called as the caller leaves. */
  public void takeBack() {
    lease.revoke(standIns::detach);
  }
}
