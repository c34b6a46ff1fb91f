package io.github.executorguard.internal.boot.servlet;

import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import org.springframework.util.LinkedCaseInsensitiveMap;

/**
 * Puts a response back as it was before a task touched it, so that the answer to a timeout carries
 * none of the task's headers or body and can choose between stream and writer afresh.
 */
final class ResponseRollback {
  private final HttpServletResponse response;
  private final int status;
  private final Map<String, List<String>> headers = new LinkedCaseInsensitiveMap<>();

  ResponseRollback(HttpServletResponse response) {
    this.response = response;
    this.status = response.getStatus();
    response.getHeaderNames().forEach(this::remember);
  }

  private void remember(String header) {
    headers.put(header, List.copyOf(response.getHeaders(header)));
  }

  void run() {
    if (response.isCommitted()) {
      return;
    }
    // A session that the task began or renamed stays so, and the client needs its cookie.
    remember(HttpHeaders.SET_COOKIE);
    response.reset();
    response.setStatus(status);
    headers.forEach(
        (name, values) -> {
          values.stream().limit(1).forEach(value -> response.setHeader(name, value));
          values.stream().skip(1).forEach(value -> response.addHeader(name, value));
        });
  }
}
