package io.github.executorguard.internal.boot.web;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.executorguard.PoolRejectedException;
import io.github.executorguard.PoolTimeoutException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Answers a rejection or timeout that nothing else has handled, as RFC 9457 problem details. The
 * bodies are constants, so they leak no details and are cheap under overload.
 */
final class ProblemResolver implements HandlerExceptionResolver, Ordered {
  private final ProblemResponse rejected;
  private final ProblemResponse timedOut =
      new ProblemResponse(HttpStatus.GATEWAY_TIMEOUT, "The request took too long.", null);

  ProblemResolver(HttpStatus rejectionStatus, Duration retryAfter) {
    long wholeSeconds = retryAfter.toSeconds() + (retryAfter.toNanosPart() > 0 ? 1 : 0);
    rejected =
        new ProblemResponse(
            rejectionStatus, "The service is busy. Try again later.", Long.toString(wholeSeconds));
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception thrown) {
    ProblemResponse problem = problemIn(thrown);
    // A committed response stays unhandled, so the server aborts it and the client sees an error.
    if (problem == null || response.isCommitted()) {
      return null;
    }
    try {
      problem.writeTo(response);
    } catch (IOException e) {
      LogFactory.getLog(ProblemResolver.class).debug("The client left before its answer", e);
    }
    return new ModelAndView();
  }

  private @Nullable ProblemResponse problemIn(Exception thrown) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>(4));
    for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
      if (cause instanceof PoolRejectedException) {
        return rejected;
      } else if (cause instanceof PoolTimeoutException) {
        return timedOut;
      }
    }
    return null;
  }

  private static final class ProblemResponse {
    private final HttpStatus status;
    private final String body;
    private final @Nullable String retryAfter;

    ProblemResponse(HttpStatus status, String detail, @Nullable String retryAfter) {
      this.status = status;
      this.retryAfter = retryAfter;
      this.body =
          "{\"type\":\"about:blank\",\"title\":\"%s\",\"status\":%s,\"detail\":\"%s\"}"
              .formatted(status.getReasonPhrase(), status.value(), detail);
    }

    void writeTo(HttpServletResponse response) throws IOException {
      response.resetBuffer();
      response.setStatus(status.value());
      response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
      response.setContentLength(body.length());
      // The headers of a streaming body are set before its task is rejected or times out.
      response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
      if (retryAfter != null) {
        response.setHeader(HttpHeaders.RETRY_AFTER, retryAfter);
      }
      try {
        response.getOutputStream().write(body.getBytes(US_ASCII));
      } catch (IllegalStateException handlerChoseTheWriter) {
        response.getWriter().write(body);
      }
    }
  }
}
