package io.github.executorguard.internal.boot.actuator;

import static io.github.executorguard.internal.boot.actuator.EndpointRequests.refuse;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_NOT_FOUND;

import io.github.executorguard.durable.DeadWork;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;

/** The endpoint's operations on durable calls that have used up their attempts. */
final class DeadWorkOperations {
  /** Enough to see a pattern, and small enough to read in a terminal. */
  private static final int DEFAULT_LIMIT = 100;

  record DeadCallList(long count, List<DeadWork.Item> items) implements OperationResponseBody {}

  record RetryResult(int retried) implements OperationResponseBody {}

  record DiscardResult(int discarded) implements OperationResponseBody {}

  private final @Nullable DeadWork work;

  DeadWorkOperations(@Nullable DeadWork work) {
    this.work = work;
  }

  WebEndpointResponse<Object> list(String pool, String section, @Nullable String limit) {
    return withDeadWork(
        pool,
        section,
        dead -> {
          List<DeadWork.Item> items =
              dead.list(
                  pool, limit == null ? DEFAULT_LIMIT : EndpointRequests.parseInt("limit", limit));
          return new WebEndpointResponse<>(new DeadCallList(dead.count(pool), items));
        });
  }

  WebEndpointResponse<Object> retryAll(String pool, String section) {
    return withDeadWork(
        pool, section, dead -> new WebEndpointResponse<>(new RetryResult(dead.retryAll(pool))));
  }

  WebEndpointResponse<Object> retry(String pool, String section, String id) {
    return withDeadWork(
        pool,
        section,
        dead ->
            dead.retry(pool, id)
                ? new WebEndpointResponse<>(new RetryResult(1))
                : noSuchCall(pool, id));
  }

  WebEndpointResponse<Object> discard(String pool, String section, String id) {
    return withDeadWork(
        pool,
        section,
        dead ->
            dead.discard(pool, id)
                ? new WebEndpointResponse<>(new DiscardResult(1))
                : noSuchCall(pool, id));
  }

  private static WebEndpointResponse<Object> noSuchCall(String pool, String id) {
    return refuse(STATUS_NOT_FOUND, "Pool '%s' has no dead call '%s'.".formatted(pool, id));
  }

  /** An actuator path has no fixed segments past the endpoint's id, so "dead" is checked here. */
  private WebEndpointResponse<Object> withDeadWork(
      String pool, String section, Function<DeadWork, WebEndpointResponse<Object>> action) {
    if (!section.equals("dead")) {
      return refuse(STATUS_NOT_FOUND, "A pool has no '%s', only 'dead'.".formatted(section));
    }
    DeadWork dead = work;
    if (dead == null || !dead.pools().contains(pool)) {
      return refuse(STATUS_NOT_FOUND, "No @Durable method uses a pool '%s'.".formatted(pool));
    }
    return EndpointRequests.badRequestIfInvalid(() -> action.apply(dead));
  }
}
