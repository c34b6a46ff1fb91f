package io.github.executorguard.internal.boot.servlet;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.ServletRequestAttributes;

/**
 * The request attributes that a task sees. What has to happen at the request's end, such as
 * destroying a request-scoped bean, is left with the caller's attributes while the lease holds, and
 * afterwards kept here for the task's end.
 */
final class LentAttributes extends ServletRequestAttributes {
  private final ServletRequestAttributes callers;
  private final Lease lease;

  LentAttributes(ServletRequestAttributes callers, Lease lease, StandIns standIns) {
    super(
        (HttpServletRequest)
            requireNonNull(standIns.of(callers.getRequest(), HttpServletRequest.class)),
        (HttpServletResponse) standIns.of(callers.getResponse(), HttpServletResponse.class));
    this.callers = callers;
    this.lease = lease;
  }

  @Override
  public @Nullable Object getAttribute(String name, int scope) {
    // The caller's attributes note each session attribute that is read, to store it again.
    return scope == SCOPE_REQUEST
        ? super.getAttribute(name, scope)
        : lease.<@Nullable Object, RuntimeException>either(
            () -> callers.getAttribute(name, scope), () -> super.getAttribute(name, scope));
  }

  @Override
  public void removeAttribute(String name, int scope) {
    change(live -> live.removeAttribute(name, scope), () -> super.removeAttribute(name, scope));
  }

  @Override
  public void registerDestructionCallback(String name, Runnable callback, int scope) {
    change(
        live -> live.registerDestructionCallback(name, callback, scope),
        () -> super.registerDestructionCallback(name, callback, scope));
  }

  private void change(Consumer<ServletRequestAttributes> live, Runnable late) {
    boolean done =
        lease.either(
            () -> {
              live.accept(callers);
              return true;
            },
            () -> false);
    if (!done) {
      late.run();
    }
  }
}
