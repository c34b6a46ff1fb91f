package io.github.executorguard.internal.boot.servlet;

import io.github.executorguard.CurrentTask;
import io.github.executorguard.internal.dispatch.Worker;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.util.WebUtils;

/**
 * One guarded call's share of its caller's request. The task calls {@link #run} unless it is lost
 * first, and the caller's side calls {@link #finish}. Whichever ends last cleans up. Thread-safe.
 */
public final class TaskRequest {
  private static final boolean JPA =
      ClassUtils.isPresent("jakarta.persistence.EntityManager", TaskRequest.class.getClassLoader())
          && ClassUtils.isPresent(
              "org.springframework.orm.jpa.JpaDialect", TaskRequest.class.getClassLoader());

  /** What {@link CurrentTask#timeLeft} gives from the last millisecond on. */
  private static final Duration NO_TIME_LEFT = Duration.ofMillis(1);

  private static final ThreadLocal<TaskRequest> CURRENT = new ThreadLocal<>();

  private final Thread caller = Thread.currentThread();
  private final @Nullable TaskRequest parent = current();
  private final @Nullable Exchange exchange;
  private final @Nullable RequestAttributes callersAttributes;
  private final @Nullable RequestAttributes attributes;
  private final @Nullable OpenInView openInView;
  private final boolean callerWaits;
  private final AtomicBoolean claimed = new AtomicBoolean();
  private final AtomicInteger parties = new AtomicInteger(2);
  private final CompletableFuture<@Nullable Void> finished = new CompletableFuture<>();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private volatile boolean abandoned;
  private volatile boolean changedResponse;
  private volatile @Nullable CompletableFuture<?> startSignal;
  private volatile @Nullable Worker worker;

  private TaskRequest(
      @Nullable Exchange exchange, @Nullable RequestAttributes callers, boolean callerWaits) {
    this.exchange = exchange;
    this.callersAttributes = callers;
    this.callerWaits = callerWaits;
    // The caller's attributes expire when its thread leaves the servlet.
    this.attributes =
        callers instanceof ServletRequestAttributes servlet
            ? new ServletRequestAttributes(
                servlet.getRequest(), (HttpServletResponse) gated(servlet.getResponse()))
            : callers;
    boolean inDispatch = Exchange.dispatching() != null || parent != null || exchange == null;
    this.openInView = JPA && callerWaits && inDispatch ? new OpenInView() : null;
  }

  /**
   * Shares the calling thread's request with a call, or returns null if there is no request.
   *
   * @param handler whether the call writes the response, which is then undone if it is abandoned
   */
  public static @Nullable TaskRequest of(
      MethodInvocation invocation, boolean handler, boolean callerWaits) {
    RequestAttributes callers = RequestContextHolder.getRequestAttributes();
    @Nullable Object[] arguments = invocation.getArguments();
    TaskRequest parent = current();
    Exchange exchange = parent != null ? parent.exchange : Exchange.dispatching();
    if (exchange == null && callers instanceof ServletRequestAttributes servlet) {
      exchange = exchangeOf(servlet.getRequest());
    }
    for (int i = 0; exchange == null && i < arguments.length; i++) {
      exchange = arguments[i] instanceof ServletRequest request ? exchangeOf(request) : null;
    }
    if (exchange == null && callers == null) {
      return null;
    }
    TaskRequest task = new TaskRequest(exchange, callers, callerWaits);
    if (exchange != null) {
      exchange.add(task, handler && parent == null, callerWaits);
      if (handler && !callerWaits) {
        task.startSignal = exchange.startSignal(invocation);
      }
      Class<?>[] types = invocation.getMethod().getParameterTypes();
      for (int i = 0; i < arguments.length; i++) {
        Object gated = task.gated(arguments[i]);
        arguments[i] = types[i].isInstance(gated) ? gated : arguments[i];
      }
    }
    return task;
  }

  private static @Nullable Exchange exchangeOf(ServletRequest request) {
    GatedRequest gated = WebUtils.getNativeRequest(request, GatedRequest.class);
    return gated == null ? null : gated.exchange;
  }

  /** Gates a response again, since a filter's wrapper may buffer what never reaches the gate. */
  private @Nullable Object gated(@Nullable Object value) {
    if (exchange == null) {
      return value;
    } else if (value instanceof HttpServletResponse response) {
      return new GatedResponse(response, exchange.gate);
    } else if (value instanceof ServletOutputStream out) {
      return GatedStreams.output(out, exchange.gate);
    }
    return value instanceof PrintWriter out ? GatedStreams.writer(out, exchange.gate) : value;
  }

  static @Nullable TaskRequest current() {
    return CURRENT.get();
  }

  /** Runs the task with the request, on the task's thread. */
  public <T extends @Nullable Object> T run(Callable<T> task) throws Exception {
    if (!claimed.compareAndSet(false, true)) {
      throw new CancellationException("The caller stopped waiting before the task began.");
    }
    TaskRequest outer = current();
    RequestAttributes outerAttributes = RequestContextHolder.getRequestAttributes();
    worker = Worker.ownerOfThread();
    CURRENT.set(this);
    RequestContextHolder.setRequestAttributes(attributes);
    try {
      CompletableFuture<?> signal = startSignal;
      if (signal != null) {
        signal.get();
      }
      return openInView == null ? task.call() : openInView.run(task);
    } finally {
      RequestContextHolder.setRequestAttributes(outerAttributes);
      CURRENT.set(outer);
      leave();
    }
  }

  /**
   * Ends the caller's side. A caller that waits calls this on its own thread.
   *
   * @param delivered whether the caller got the task's own result or exception
   */
  public void finish(boolean delivered) {
    boolean started = !claimed.compareAndSet(false, true);
    try {
      if (!started) {
        leave();
      } else if (!delivered) {
        abandon();
      }
    } finally {
      finished.complete(null);
      leave();
    }
  }

  void abandonIfRunning() {
    if (parties.get() == 2 && !finished.isDone()) {
      abandon();
    }
  }

  private void abandon() {
    abandoned = true;
    finished.complete(null);
    if (openInView != null) {
      openInView.leaveToTask(callersAttributes);
    }
    if (exchange != null) {
      exchange.onAbandoned(this, callerWaits);
    }
  }

  private void leave() {
    if (parties.decrementAndGet() > 0) {
      return;
    }
    try {
      if (openInView != null) {
        openInView.closeIfLeftToTask();
      }
      if (attributes instanceof ServletRequestAttributes own && callersAttributes != null) {
        if (callerWaits && !abandoned) {
          callersAttributes.registerDestructionCallback(
              ObjectUtils.identityToString(own),
              own::requestCompleted,
              RequestAttributes.SCOPE_REQUEST);
        } else {
          own.requestCompleted();
        }
      }
    } finally {
      if (exchange != null) {
        exchange.remove(this);
      }
      ended.complete(null);
    }
  }

  /**
   * The timeout's interrupt reaches the task before its caller wakes, and the task must not answer
   * in that gap. The wait is bounded in case the time that ran out was another task's.
   */
  void awaitCallerIfTimedOut() {
    if (Thread.currentThread().equals(caller)) {
      if (parent != null) {
        parent.awaitCallerIfTimedOut();
      }
    } else if (!finished.isDone()
        && CurrentTask.timeLeft().filter(NO_TIME_LEFT::equals).isPresent()) {
      finished.copy().completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
    }
  }

  /**
   * Keeps the pool's interrupt from a task that may be waiting for the request's body. If a read
   * fails, Tomcat calls {@code sendError(400)} on the task's thread, which would replace the
   * caller's answer.
   */
  void deferInterrupt() {
    Worker running = worker;
    if (running != null) {
      running.deferInterrupt(this);
    }
  }

  void allowInterrupt() {
    Worker running = worker;
    if (running != null) {
      running.allowInterrupt(this);
    }
  }

  /** Marks this thread's task, if any, and the tasks that called it. */
  static void noteResponseChange() {
    for (TaskRequest task = current(); task != null; task = task.parent) {
      task.changedResponse = true;
    }
  }

  boolean hasChangedResponse() {
    return changedResponse;
  }

  boolean isAbandoned() {
    return abandoned || (parent != null && parent.isAbandoned());
  }

  CompletableFuture<?> ended() {
    return ended;
  }

  /** Returns the response as the caller had it, with all its wrappers. */
  HttpServletResponse responseOr(HttpServletResponse fallback) {
    return callersAttributes instanceof ServletRequestAttributes servlet
            && servlet.getResponse() != null
        ? servlet.getResponse()
        : fallback;
  }
}
