package io.github.executorguard.operations;

import static io.github.executorguard.operations.Requests.refuse;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_NOT_FOUND;

import io.github.executorguard.durable.DeadWork;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;

/** The endpoint's answers about durable calls that have used up their attempts. */
final class DeadWorkOperations {
  private static final int DEFAULT_LIMIT = 100;

  record Listing(long count, List<DeadWork.Item> items) implements OperationResponseBody {}

  record Retried(int retried) implements OperationResponseBody {}

  private final @Nullable DeadWork work;

  DeadWorkOperations(@Nullable DeadWork work) {
    this.work = work;
  }

  WebEndpointResponse<Object> list(String pool, String section, @Nullable String limit) {
    return answer(
        pool,
        section,
        dead -> {
          List<DeadWork.Item> items =
              dead.list(pool, limit == null ? DEFAULT_LIMIT : Requests.whole("limit", limit));
          return new WebEndpointResponse<>(new Listing(dead.count(pool), items));
        });
  }

  WebEndpointResponse<Object> retryAll(String pool, String section) {
    return answer(
        pool, section, dead -> new WebEndpointResponse<>(new Retried(dead.retryAll(pool))));
  }

  WebEndpointResponse<Object> retry(String pool, String section, String id) {
    return answer(
        pool,
        section,
        dead ->
            dead.retry(pool, id)
                ? new WebEndpointResponse<>(new Retried(1))
                : refuse(STATUS_NOT_FOUND, "Pool '%s' has no dead call '%s'.".formatted(pool, id)));
  }

  /** An actuator path has no fixed segments past the endpoint's id, so "dead" is checked here. */
  private WebEndpointResponse<Object> answer(
      String pool, String section, Function<DeadWork, WebEndpointResponse<Object>> action) {
    if (!section.equals("dead")) {
      return refuse(STATUS_NOT_FOUND, "A pool has no '%s', only 'dead'.".formatted(section));
    }
    DeadWork dead = work;
    if (dead == null || !dead.pools().contains(pool)) {
      return refuse(STATUS_NOT_FOUND, "No @Durable method uses a pool '%s'.".formatted(pool));
    }
    return Requests.refusingBadInput(() -> action.apply(dead));
  }
}
