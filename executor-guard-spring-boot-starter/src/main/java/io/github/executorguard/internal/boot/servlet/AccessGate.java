package io.github.executorguard.internal.boot.servlet;

import jakarta.servlet.ServletRequest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Every call on one request, its response or their streams passes here. Thread-safe.
 *
 * <p>The gate lets everything through until a task shares the request. From then on it counts the
 * calls under way and refuses those that come too late. A call is counted before it is checked, so
 * once the gate is closed and drained, no task is inside the server's objects or can enter them.
 */
final class AccessGate {
  enum Access {
    /** Changes nothing. An abandoned task may still do this. */
    READ,
    /** Reads the body, which may wait for the client. */
    RECEIVE,
    /** May change the response. It waits for the client only once the response is committed. */
    RESPOND
  }

  interface ServletCall<T extends @Nullable Object, E extends Throwable> {
    T call() throws E;
  }

  interface ServletAction<E extends Throwable> {
    void run() throws E;
  }

  /** A call came after its task was abandoned, or after the server took the request back. */
  static final class RequestOverException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    RequestOverException() {
      super("The request is over for this @Guarded method: its caller has stopped waiting.");
    }
  }

  private final CompletableFuture<@Nullable Void> drained = new CompletableFuture<>();
  private final AtomicInteger calls = new AtomicInteger();
  private final AtomicInteger responding = new AtomicInteger();
  private final ServletRequest serverRequest;

  /** The request's id, from the moment that a task shares it. */
  private volatile @Nullable String sharedId;

  private volatile boolean responseBroken;

  /** If set, only this thread of the server, and tasks, may do more than read. */
  private volatile @Nullable Thread responder;

  /** The server's thread that closed the gate. It may pass until it serves another request. */
  private volatile @Nullable Thread closer;

  AccessGate(ServletRequest serverRequest) {
    this.serverRequest = serverRequest;
  }

  <T extends @Nullable Object, E extends Throwable> T pass(Access access, ServletCall<T, E> call)
      throws E {
    Thread thread = Thread.currentThread();
    if (sharedId == null || (thread.equals(closer) && !Exchange.isServingAnother(this))) {
      return call.call();
    }
    // Even a plain read may wait for the body: the first call for a parameter parses the form.
    TaskRequest reader = access == Access.RESPOND ? null : TaskRequest.current();
    if (reader == null) {
      return passShared(access, call);
    }
    reader.deferInterrupt();
    try {
      return passShared(access, call);
    } finally {
      reader.allowInterrupt();
    }
  }

  private <T extends @Nullable Object, E extends Throwable> T passShared(
      Access access, ServletCall<T, E> call) throws E {
    TaskRequest task = access == Access.READ ? null : TaskRequest.current();
    if (task != null) {
      task.awaitCallerIfTimedOut();
    }
    int responses = access == Access.RESPOND ? 1 : 0;
    calls.incrementAndGet();
    responding.addAndGet(responses);
    try {
      if (closer != null
          || isRecycled()
          || (task != null && task.isAbandoned())
          || (access != Access.READ
              && task == null
              && responder != null
              && !Thread.currentThread().equals(responder))) {
        throw new RequestOverException();
      }
      T result = call.call();
      if (access != Access.RESPOND && isRecycled()) {
        throw new RequestOverException();
      }
      return result;
    } finally {
      responding.addAndGet(-responses);
      if (calls.decrementAndGet() == 0 && closer != null && calls.get() == 0) {
        drained.complete(null);
      }
    }
  }

  <E extends Throwable> void run(Access access, ServletAction<E> action) throws E {
    this.<Boolean, E>pass(
        access,
        () -> {
          action.run();
          return true;
        });
  }

  /** Passes a call that sends to the client. */
  void send(ServletAction<IOException> action) throws IOException {
    requireIntactResponse();
    run(
        Access.RESPOND,
        () -> {
          TaskRequest.noteResponseChange();
          action.run();
        });
  }

  void requireIntactResponse() throws IOException {
    if (responseBroken) {
      throw new IOException("An abandoned @Guarded method had sent part of this response.");
    }
  }

  void share() {
    if (sharedId == null) {
      sharedId = String.valueOf(serverRequest.getRequestId());
    }
  }

  /** A server may end an asynchronous request that was reset, and tell no listener. */
  boolean isRecycled() {
    try {
      return !String.valueOf(serverRequest.getRequestId()).equals(sharedId);
    } catch (RuntimeException noRequestAtAll) {
      return true;
    }
  }

  void reserveResponseFor(@Nullable Thread thread) {
    responder = thread;
  }

  boolean isResponding() {
    return responding.get() > 0;
  }

  void breakResponse() {
    responseBroken = true;
  }

  boolean isResponseBroken() {
    return responseBroken;
  }

  boolean isClosed() {
    return closer != null;
  }

  /** Refuses all other threads from now on. The result completes when their calls have ended. */
  CompletableFuture<?> close() {
    closer = Thread.currentThread();
    if (calls.get() == 0) {
      drained.complete(null);
    }
    return drained;
  }
}
