package io.github.executorguard.internal.boot.servlet;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.util.WebUtils;

/**
 * One request and its response, from the first filter until the server takes them back for reuse.
 *
 * <p>If a task still runs when the filters return, the gate closes and the task reads from a copy.
 * Servlet async keeps the request open, without a thread, until the calls under way have ended.
 * Where the answer can be sent first, it stays open until the task ends, in case that has unwrapped
 * the server's own objects.
 *
 * <p>Tasks may be added and abandoned on any thread. The rest runs on the server's threads, one at
 * a time.
 */
public final class Exchange implements AsyncListener {
  private static final String ATTRIBUTE = Exchange.class.getName();
  private static final ThreadLocal<Exchange> DISPATCHING = new ThreadLocal<>();

  /** Tomcat forbids async for good after a filter that does not support it, unless told this. */
  private static final String TOMCAT_ASYNC_SUPPORTED = "org.apache.catalina.ASYNC_SUPPORTED";

  /** {@code HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE}, since Spring MVC is optional. */
  private static final String MVC_HANDLER =
      "org.springframework.web.servlet.HandlerMapping.bestMatchingHandler";

  /** A call that does not wait for the client takes microseconds. */
  private static final long POLL_NANOS = 50_000;

  final AccessGate gate;
  final GatedResponse response;
  private final GatedRequest request;
  private final HttpServletResponse serverResponse;
  private final Set<TaskRequest> tasks = ConcurrentHashMap.newKeySet();
  private volatile @Nullable TaskRequest handler;
  private volatile boolean anyAbandoned;
  private volatile boolean handlerUndone;
  private @Nullable CompletableFuture<@Nullable Void> dispatchEnded;
  private boolean keptOpen;
  private @Nullable Throwable failure;

  private Exchange(HttpServletRequest request, HttpServletResponse response) {
    this.gate = new AccessGate(request);
    this.request = new GatedRequest(request, this, gate);
    this.response = new GatedResponse(response, gate);
    this.serverResponse = response;
  }

  /** Serves as the application's first filter, for request, async and error dispatches. */
  public static void filter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    Exchange exchange = (Exchange) request.getAttribute(ATTRIBUTE);
    boolean wrapped = WebUtils.getNativeRequest(request, GatedRequest.class) != null;
    if (exchange == null || !(wrapped || exchange.keptOpen)) {
      exchange = new Exchange((HttpServletRequest) request, (HttpServletResponse) response);
      request.setAttribute(ATTRIBUTE, exchange);
    } else if (exchange.keptOpen) {
      exchange.resume(request, response, chain);
      return;
    }
    Exchange outer = DISPATCHING.get();
    DISPATCHING.set(exchange);
    try {
      exchange.dispatch(
          (HttpServletRequest) request,
          wrapped ? request : exchange.request,
          wrapped ? response : exchange.response,
          chain);
    } finally {
      DISPATCHING.set(outer);
      if (exchange.dispatchEnded != null) {
        exchange.dispatchEnded.complete(null);
      }
    }
  }

  static @Nullable Exchange dispatching() {
    return DISPATCHING.get();
  }

  static boolean isServingAnother(AccessGate gate) {
    Exchange current = dispatching();
    return current != null && !current.gate.equals(gate);
  }

  static boolean isOnRequestThread() {
    return dispatching() != null && TaskRequest.current() == null;
  }

  void add(TaskRequest task, boolean isHandler, boolean callerWaits) {
    gate.share();
    if (!callerWaits && isOnRequestThread() && tasks.isEmpty()) {
      takeSnapshot(); // the last moment at which the request is sure to be there
    }
    tasks.add(task);
    if (isHandler) {
      handler = task;
      // A retry takes over from an attempt that was undone.
      handlerUndone = false;
      gate.reserveResponseFor(null);
    }
    if (isHandler || (callerWaits && isOnRequestThread())) {
      response.keepChanges();
    }
  }

  /**
   * Returns what must complete before an asynchronous call starts. A controller method that Spring
   * MVC called waits for the filters to return, because a response is not thread-safe and they may
   * still add headers to it. Any other caller might be waiting for the result.
   */
  @Nullable CompletableFuture<?> startSignal(MethodInvocation call) {
    if (isOnRequestThread()
        && request.getAttribute(MVC_HANDLER) instanceof HandlerMethod mapped
        && mapped.getBeanType().isInstance(call.getThis())
        && mapped.getMethod().getName().equals(call.getMethod().getName())) {
      if (dispatchEnded == null || dispatchEnded.isDone()) {
        dispatchEnded = new CompletableFuture<>();
      }
      return dispatchEnded;
    }
    return null;
  }

  void remove(TaskRequest task) {
    tasks.remove(task);
  }

  /**
   * Takes the response back from a task: now if the request's thread waited, else at the next
   * dispatch.
   */
  void onAbandoned(TaskRequest task, boolean callerWaited) {
    anyAbandoned = true;
    if (callerWaited && equals(dispatching()) && isOnRequestThread()) {
      reclaimResponse(task);
    }
  }

  /** Undoes an abandoned handler, or else the task just waited for if it changed the response. */
  private void reclaimResponse(@Nullable TaskRequest awaited) {
    TaskRequest owner = handler;
    TaskRequest undo = null;
    if (!handlerUndone && owner != null && owner.isAbandoned()) {
      undo = owner;
      handlerUndone = true;
      gate.reserveResponseFor(Thread.currentThread());
    }
    while (gate.isResponding() && !serverResponse.isCommitted()) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    if (undo == null && awaited != null && awaited.hasChangedResponse()) {
      undo = awaited;
    }
    if (serverResponse.isCommitted()) {
      if (undo != null || gate.isResponding()) {
        gate.breakResponse();
      }
      return;
    }
    if (undo != null) {
      response.undoChanges(undo.responseOr(response));
    }
    if (isHttp1() && request.getDispatcherType() != DispatcherType.ASYNC) {
      serverResponse.setHeader(HttpHeaders.CONNECTION, "close");
    }
  }

  private boolean isHttp1() {
    return request.getProtocol().startsWith("HTTP/1");
  }

  private void dispatch(
      HttpServletRequest given, ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    TaskRequest owner = handler;
    if (owner != null && tasks.contains(owner)) {
      owner.abandonIfRunning(); // Spring MVC has stopped waiting for its result
    }
    if (anyAbandoned) {
      reclaimResponse(null);
    }
    try {
      chain.doFilter(in, out);
      gate.requireIntactResponse();
    } catch (Throwable e) {
      failure = e;
      if (!keepOpen(given)) {
        throw e;
      }
      return;
    }
    keepOpen(given);
  }

  /** Returns whether the request stays open for its tasks, after the filters have returned. */
  private boolean keepOpen(HttpServletRequest given) {
    if (given.isAsyncStarted() && !handlerUndone) {
      given.getAsyncContext().addListener(this);
      return false;
    }
    if (tasks.isEmpty() && !anyAbandoned) {
      return false;
    }
    given.setAttribute(TOMCAT_ASYNC_SUPPORTED, true);
    boolean answered = failure == null && !response.isErrorSent();
    // A second async cycle would drop the listeners of the first, and a reused connection would
    // keep its next request waiting.
    boolean mayStayOpen =
        answered
            && given.isAsyncSupported()
            && given.getDispatcherType() == DispatcherType.REQUEST
            && (!isHttp1() || "close".equals(serverResponse.getHeader(HttpHeaders.CONNECTION)));
    CompletableFuture<?> drained = closeGate();
    // The answer goes out before a read that is under way can fail and replace it.
    boolean sent =
        !tasks.isEmpty()
            && (mayStayOpen || (answered && !drained.isDone()))
            && finish(serverResponse);
    tasks.forEach(TaskRequest::allowInterrupt);
    CompletableFuture<?> ended =
        sent && mayStayOpen ? CompletableFuture.allOf(drained, tasksEnded()) : drained;
    if (!given.isAsyncStarted() && (ended.isDone() || !given.isAsyncSupported())) {
      ended.join();
      return false;
    }
    try {
      AsyncContext async = given.isAsyncStarted() ? given.getAsyncContext() : given.startAsync();
      async.setTimeout(0);
      async.addListener(this);
      keptOpen = true;
      // An exception reaches the server only from a dispatch.
      Runnable release = failure == null ? async::complete : async::dispatch;
      var _ = ended.thenRun(release); // fails if the server has ended the request already
    } catch (IllegalStateException requestHasFailed) {
      closeGate().join();
    }
    return keptOpen;
  }

  private CompletableFuture<?> tasksEnded() {
    return CompletableFuture.allOf(
        tasks.stream().map(TaskRequest::ended).toArray(CompletableFuture<?>[]::new));
  }

  /** Handles a dispatch of a request that was kept open. */
  private void resume(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    if (in.getDispatcherType() == DispatcherType.ERROR) {
      chain.doFilter(in, out);
    } else if (failure != null) {
      throw new ServletException(failure);
    }
  }

  /** Sends the whole answer, and returns whether the client is still there. */
  private static boolean finish(ServletResponse response) {
    try {
      response.flushBuffer(); // unlike closing, this reports a client that has gone
      try {
        response.getOutputStream().close();
      } catch (IllegalStateException writerInUse) {
        response.getWriter().close();
      }
      return true;
    } catch (IOException e) {
      LogFactory.getLog(Exchange.class).debug("The client left before its answer", e);
      return false;
    }
  }

  private CompletableFuture<?> closeGate() {
    takeSnapshot();
    return gate.close();
  }

  private void takeSnapshot() {
    if (!gate.isClosed() && !gate.isRecycled()) {
      request.takeSnapshot();
    }
  }

  @Override
  public void onComplete(AsyncEvent event) {
    if (!tasks.isEmpty() || anyAbandoned) {
      CompletableFuture<?> drained = closeGate();
      tasks.forEach(TaskRequest::allowInterrupt);
      drained.join(); // a call that waited for the client has failed with the connection
    }
  }

  @Override
  public void onError(AsyncEvent event) {
    if (keptOpen) {
      onComplete(event);
      event.getAsyncContext().complete();
    }
  }

  @Override
  public void onTimeout(AsyncEvent event) {}

  @Override
  public void onStartAsync(AsyncEvent event) {}
}
