package io.github.executorguard.internal.boot.actuator;

import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_BAD_REQUEST;

import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;

/**
 * Reads the fields of the endpoint's requests, and refuses bad ones. A refusal carries its cause in
 * the body, since Boot's error page hides messages.
 */
final class EndpointRequests {
  record ErrorBody(String error) implements OperationResponseBody {}

  private EndpointRequests() {}

  static WebEndpointResponse<Object> refuse(int status, String cause) {
    return new WebEndpointResponse<>(new ErrorBody(cause), status);
  }

  static WebEndpointResponse<Object> badRequestIfInvalid(
      Supplier<WebEndpointResponse<Object>> action) {
    try {
      return action.get();
    } catch (IllegalArgumentException invalid) {
      return refuse(STATUS_BAD_REQUEST, String.valueOf(invalid.getMessage()));
    }
  }

  static int parseInt(String field, String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "%s '%s' is not a whole number up to %s.".formatted(field, text, Integer.MAX_VALUE), e);
    }
  }
}
